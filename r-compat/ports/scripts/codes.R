library(glmnet)
credit <- na.omit(read.csv("modeldata.credit_data.csv", stringsAsFactors = TRUE, na.strings = ""))
credit <- credit[1:800, ]
set.seed(3)
cv.glmnet(data.matrix(credit[, -1]), credit$Status, family = "binomial", type.measure = "auc", nfolds = 5)
