library(glmnet)
wage <- read.csv("ISLR.Wage.csv")[1:600, ]
x <- Matrix::sparse.model.matrix(~ age + maritl + race + education + jobclass, wage)[, -1]
set.seed(10)
cv.glmnet(x, wage$logwage, nfolds = 5)
