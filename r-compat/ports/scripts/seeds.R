library(glmnet)
crime <- read.csv("MASS.UScrime.csv")
sapply(1:3, function(seed) {
    set.seed(seed)
    cv.glmnet(as.matrix(crime[, -16]), crime$y, nfolds = 4)$lambda.1se
})
