library(glmnet)
cars <- read.csv("datasets.mtcars.csv")
set.seed(9)
cv.glmnet(as.matrix(cars[, c(2:6, 8:11)]), as.matrix(cars[, c("mpg", "qsec")]),
          family = "mgaussian", nfolds = 4, keep = TRUE)
