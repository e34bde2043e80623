library(glmnet)
pima <- read.csv("MASS.Pima.tr.csv")
x <- as.matrix(pima[, 1:7])
set.seed(5)
for (b in 1:4) {
    rows <- sample(nrow(x), replace = TRUE)
    glmnet(x[rows, ], pima$type[rows], family = "binomial", lambda = 0.02)
}
