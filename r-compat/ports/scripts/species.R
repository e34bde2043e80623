library(glmnet)
iris <- read.csv("datasets.iris.csv")
set.seed(8)
cv.glmnet(as.matrix(iris[, 1:4]), iris$Species, family = "multinomial", type.measure = "class",
          nfolds = 3, nlambda = 15, lambda.min.ratio = 0.02)
