library(glmnet)
seats <- read.csv("ISLR.Carseats.csv")
x <- model.matrix(Sales ~ ., seats)[, -1]
set.seed(42)
clusters <- kmeans(x, 4, nstart = 20)
cv.glmnet(x, seats$Sales)
