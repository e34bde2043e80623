# Calls that a recorder could disturb. It saves all that a script could notice, to the given path.
rm(list = ls())
suppressMessages(library(glmnet))
set.seed(1)
x <- matrix(rnorm(600), 100)
y <- x[, 1] + rnorm(100)
passing_on <- function(...) cv.glmnet(x, ..., nfolds = 3, keep = TRUE)
fit <- glmnet(x, y, alpha = 0.5)
seen <- list(
    fit,
    cv.glmnet(x[sample(100), ], y + rnorm(100), penalty.factor = runif(6), weights = runif(100)),
    glmnet(x, y, lambda = cv.glmnet(x, y, type = "mae")$lambda.min),
    try(glmnet(x, y[-1]), silent = TRUE),
    tryCatch(glmnet(x, y, alpha = 2), warning = identity),
    suppressWarnings(glmnet(x, y, alpha = 2)),
    do.call(glmnet, list(x = x, y = y))$beta,
    passing_on(y > 0, family = "bin"),
    coef(fit, s = 0.013, exact = TRUE, x = x, y = y),
    glmnet::glmnet(Matrix::Matrix(x, sparse = TRUE), y, "gaussian", nlambda = 5),
    cv.glmnet(x, y, relax = TRUE, nfolds = 3, nlambda = 8),
    relax.glmnet(fit, x = x, y = y),
    bigGlm(x, y > 0, family = "binomial"),
    cv.glmnet(x, y, exclude = function(x, y, ...) return(which(abs(cor(x, y)) < 0.05)), nfolds = 3),
    glmnet(x, rpois(100, 2), family = poisson(link = power(1 / 3)), nlambda = 4)$beta,
    glmnet(x, y, never_evaluated = runif(1)),
    if (.Platform$OS.type == "unix") parallel::mclapply(1:2, function(i) glmnet(x, y)$df, mc.cores = 2)
)
saveRDS(list(seen, .Random.seed, ls()), commandArgs(TRUE)[1], compress = FALSE)
