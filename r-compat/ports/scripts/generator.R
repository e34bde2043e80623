library(glmnet)
cars <- read.csv("datasets.mtcars.csv")
set.seed(1, kind = "L'Ecuyer-CMRG")
cv.glmnet(as.matrix(cars[, -1]), cars$mpg, nfolds = 5)
