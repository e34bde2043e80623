library(glmnet)
swiss <- read.csv("datasets.swiss.csv")
set.seed(17)
cv.glmnet(as.matrix(swiss[, -1]), swiss$Fertility, intercept = FALSE, nfolds = 5)
