library(caret)
juice <- read.csv("ISLR.OJ.csv", stringsAsFactors = TRUE)[1:400, c(1, 4:5, 8:10, 14)]
set.seed(15)
rows <- createDataPartition(juice$Purchase, p = 0.7, list = FALSE)
control <- trainControl("cv", number = 3, classProbs = TRUE, summaryFunction = twoClassSummary)
train(Purchase ~ ., juice[rows, ], method = "glmnet", metric = "ROC", trControl = control,
      tuneLength = 2, preProcess = c("center", "scale"))
