library(parsnip)
auto <- read.csv("ISLR.Auto.csv")[, 1:7]
fit(set_engine(linear_reg(penalty = 0.1, mixture = 0.5), "glmnet"), mpg ~ ., auto)
