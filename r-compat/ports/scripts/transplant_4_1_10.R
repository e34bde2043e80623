library(glmnet)
heart <- read.csv("survival.heart.csv")
y <- survival::Surv(heart$start, heart$stop, heart$event)
glmnet(as.matrix(heart[, 4:7]), y, family = "cox", nlambda = 8)
