library(glmnet)
quine <- read.csv("MASS.quine.csv")
x <- model.matrix(Days ~ ., quine)[, -1]
glmnet(x, quine$Days, family = MASS::negative.binomial(1.2749), nlambda = 10)
