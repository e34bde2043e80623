library(glmnet)
biopsy <- na.omit(read.csv("MASS.biopsy.csv"))
x <- as.matrix(biopsy[, 2:10])
y <- biopsy$class
fit <- glmnet(x, y, family = "binomial", nlambda = 20)
chosen <- which(coef(fit, s = 0.15, exact = TRUE, x = x, y = y)[-1] != 0)
try(glmnet(x, y[-1], family = "binomial"), silent = TRUE)
bigGlm(x[, chosen], y, family = "binomial")
