library(glmnet)
college <- read.csv("ISLR.College.csv")
x <- scale(college[, -(1:2)])
glmnet(x, log(college$Apps), alpha = 0.3, standardize = FALSE, weights = sqrt(college$Enroll))
