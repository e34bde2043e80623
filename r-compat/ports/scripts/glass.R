library(glmnet)
glass <- read.csv("MASS.fgl.csv")
glmnet(as.matrix(glass[, 1:9]), factor(glass$type, unique(glass$type)), family = "multinomial",
       type.multinomial = "grouped", nlambda = 12, lambda.min.ratio = 0.05)
