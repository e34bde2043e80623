library(glmnet)
births <- read.csv("MASS.birthwt.csv")
x <- model.matrix(~ age + lwt + factor(race) + smoke + ht + ui, births)[, -1]
set.seed(6)
cv.glmnet(x, births$low, family = binomial("probit"), nfolds = 3, nlambda = 8)
