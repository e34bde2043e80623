# The script behind study.rds and, under glmnet 2.0-16 in R 3.4, study_2_0_16.rds:
#     python -m enpath_py record study.R study.rds
library(glmnet)
set.seed(1)
d <- data.frame(age = rnorm(90, 50, 10), books = 100 * runif(90), home = factor(sample(4, 90, TRUE)))
y <- d$age / 10 + rnorm(90)
x <- data.matrix(d)
train <- sample(90, 60)
cv.glmnet(x[train, ], y[train], nfolds = 3, nlambda = 10)
glmnet(x[-train, ], ifelse(y > 5, "high", "low")[-train], "binomial", nlambda = 5)
another_learner <- runif(1554)
cv.glmnet(x, y, nfolds = 3, nlambda = 10, type = "mae")
if (packageVersion("glmnet") >= "3.0") glmnet(x, y, nlambda = 5, standardise = FALSE)
