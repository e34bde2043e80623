library(glmnet)
claims <- read.csv("MASS.Insurance.csv")
x <- model.matrix(~ factor(District) + Holders, claims)[, -1]
set.seed(4)
cv.glmnet(x, claims$Claims, family = "poisson", offset = log(claims$Holders), nfolds = 4)
