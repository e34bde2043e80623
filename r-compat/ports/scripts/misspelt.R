library(glmnet)
boston <- read.csv("MASS.Boston.csv")
set.seed(7)
cv.glmnet(as.matrix(boston[, -14]), boston$medv, standardise = FALSE, type = "mae", nfold = 5)
