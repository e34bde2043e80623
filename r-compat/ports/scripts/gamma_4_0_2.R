library(glmnet)
auto <- read.csv("ISLR.Auto.csv")
glmnet(as.matrix(auto[, 2:7]), auto$mpg, family = Gamma("log"), nlambda = 8)
