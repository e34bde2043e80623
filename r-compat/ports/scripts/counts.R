library(glmnet)
esoph <- read.csv("datasets.esoph.csv")
x <- makeX(esoph[, 1:2])
glmnet(x, cbind(esoph$ncontrols, esoph$ncases), family = "binomial", alpha = 0.5, nlambda = 20)
