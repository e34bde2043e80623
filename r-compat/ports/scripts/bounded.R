library(glmnet)
air <- na.omit(read.csv("datasets.airquality.csv"))
glmnet.control(fdev = 0, devmax = 0.5)
glmnet(as.matrix(air[, -1]), air$Ozone, lower.limits = -2, upper.limits = c(1, 1, 1.2, 1, 1), exclude = 5)
