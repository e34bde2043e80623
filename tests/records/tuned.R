# The script behind tuned.rds:  python -m enpath_py record tuned.R tuned.rds
library(caret)
set.seed(1)
d <- data.frame(a = rnorm(60), b = rnorm(60), c = rnorm(60))
d$y <- factor(as.integer(d$a + rnorm(60) > 0))
model <- train(y ~ ., d, method = "glmnet", trControl = trainControl("cv", 3), preProcess = "scale",
               tuneGrid = expand.grid(alpha = 1, lambda = c(0.01, 0.2)))
