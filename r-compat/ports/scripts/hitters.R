library(glmnet)
hitters <- na.omit(read.csv("ISLR.Hitters.csv"))
x <- model.matrix(Salary ~ ., hitters)[, -1]
y <- hitters$Salary
set.seed(1)
train <- sample(nrow(x), nrow(x) / 2)
ridge <- glmnet(x[train, ], y[train], alpha = 0, lambda = 10^seq(10, -2, length = 100))
cv <- cv.glmnet(x[train, ], y[train])
glmnet(x[-train, ], y[-train], lambda = cv$lambda.min)
