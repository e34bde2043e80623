library(glmnet)
veteran <- read.csv("survival.veteran.csv")
y <- stratifySurv(survival::Surv(veteran$time, veteran$status), veteran$celltype)
glmnet(as.matrix(veteran[, c("karno", "age", "diagtime", "prior")]), y, family = "cox", nlambda = 10,
       cox.ties = "efron")
