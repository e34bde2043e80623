library(caret)
boston <- read.csv("MASS.Boston.csv")
set.seed(16)
model <- train(boston[, -14], boston$medv, method = "glmnet", trControl = trainControl(number = 3),
               tuneGrid = expand.grid(alpha = c(0.2, 1), lambda = c(0.01, 0.5)))
glmnet::cv.glmnet(as.matrix(boston[, -14]), boston$medv, alpha = model$bestTune$alpha, nfolds = 3)
