library(glmnet)
genes <- read.csv("ISLR.NCI60.csv")[, 1:301]
set.seed(14)
glmnet(as.matrix(genes[, -1]), genes[, 1], alpha = 0.8,
       lambda = cv.glmnet(as.matrix(genes[, -1]), genes[, 1], alpha = 0.8, nfolds = 4)$lambda.min)
