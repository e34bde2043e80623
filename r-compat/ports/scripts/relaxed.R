library(glmnet)
credit <- read.csv("ISLR.Credit.csv")
x <- as.matrix(credit[, 2:7])
y <- credit$Balance
set.seed(12)
fit <- glmnet(x, y, nlambda = 10)
relax.glmnet(fit, x = x, y = y)
cv.glmnet(x, y, relax = TRUE, nfolds = 3, nlambda = 10)
cv.glmnet(x, y, nfolds = 3)
