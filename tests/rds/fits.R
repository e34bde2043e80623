# Fits of every kind on synthetic data, with R's own answers about each.
# `Rscript tests/rds/fits.R tests/rds/fixtures` writes them as glmnet-VERSION.RData.
suppressMessages(library(glmnet))

make_data <- function() {
  set.seed(3)
  x <- matrix(round(rnorm(200), 2), 50, dimnames = list(NULL, c("a", "b", "gr\u00f6\u00dfe", "d e")))
  y <- round(x[, 1] - x[, 2] / 2 + rnorm(50), 2)
  list(
    x = x, y = y, two = ifelse(y > 0, "yes", "no"), three = 10 * findInterval(y, c(-0.6, 0.6)),
    counts = floor(exp(y / 2 + 1)), responses = cbind(u = y, v = round(x[, 4] + rnorm(50), 2)),
    times = cbind(time = ceiling(5 * exp(-y)), status = rep(c(1, 1, 1, 0, 1), 10)),
    w = rep(c(1, 2), 25), o = x[, 3] / 4, folds = rep(1:3, length.out = 50)
  )
}

make_fits <- function(data) with(data, suppressWarnings({
  a <- 0.3
  pf <- c(1, 2, 1, 0.5)
  own <- poisson()
  own$family <- "Mine"
  list(
    gaussian = glmnet(x, y, nlambda = 6),
    literal = glmnet(x, y, nlambda = 6, alpha = 1 / 4, standardize = F, exclude = 3,
                     penalty.factor = c(0.5, rep(1, 3)), lower = -0.2),
    variables = glmnet(x, y, nlambda = 6, weights = w, alpha = a, penalty.factor = pf),
    single = glmnet(unname(x), y, lambda = 0.1),
    binomial = glmnet(x, two, "binomial", nlambda = 6),
    logical = glmnet(Matrix::Matrix(x, sparse = TRUE), y > 0, "binomial", nlambda = 4),
    poisson = glmnet(x, counts, "poisson", offset = o, nlambda = 6),
    multinomial = glmnet(x, three, "multinomial", nlambda = 6),
    grouped = glmnet(x, three, "multinomial", type.multinomial = "grouped", nlambda = 6),
    mgaussian = glmnet(x, responses, "mgaussian", nlambda = 6),
    cox = glmnet(x, times, "cox", nlambda = 6),
    relaxed = glmnet(x, y, nlambda = 8, lambda.min.ratio = 0.02, relax = TRUE, maxp = 2),
    relaxed_multinomial = glmnet(x, three, "multinomial", nlambda = 4, relax = TRUE),
    probit = glmnet(x, y > 0, binomial("probit"), nlambda = 4),
    negative_binomial = glmnet(x, counts, MASS::negative.binomial(7 / 3), nlambda = 4),
    power = glmnet(x, counts + 1, quasi(power(1 / 3), "mu"), nlambda = 4),
    own = glmnet(x, counts, own, nlambda = 4),
    cv_gaussian = cv.glmnet(x, y, foldid = folds, nlambda = 6, alpha = 0.5),
    cv_binomial = cv.glmnet(x, two, family = "binomial", type.measure = "auc", foldid = folds, nlambda = 6),
    cv_multinomial = cv.glmnet(x, three, family = "multinomial", foldid = folds, nlambda = 4, keep = TRUE),
    cv_mgaussian = cv.glmnet(x, responses, family = "mgaussian", foldid = folds, nlambda = 4),
    cv_cox = cv.glmnet(x, times, family = "cox", type.measure = "C", foldid = folds, nlambda = 4),
    cv_gamma = cv.glmnet(x, counts + 1, family = Gamma("log"), foldid = folds, nlambda = 4),
    cv_relaxed = cv.glmnet(x, y, foldid = folds, nlambda = 6, relax = TRUE, gamma = c(0, 1 / 3, 1), keep = TRUE)
  )
}))

# One flat vector for each question. Matrices run down their columns.
answers <- function(fit, data) {
  flat <- function(value) unlist(lapply(c(list(), value), function(part) as.vector(as.matrix(part))))
  is_cv <- inherits(fit, "cv.glmnet")
  ask <- function(type, s = if (is_cv) "lambda.min" else c(0.2, 0.03), ...) {
    blend <- if (inherits(fit, "relaxed")) list(gamma = 0.3)
    offset <- if (isTRUE(fit$offset)) list(newoffset = data$o[1:3])
    do.call(predict, c(list(fit, data$x[1:3, ], s = s, type = type), blend, offset))
  }
  coefficients <- ask("coefficients")
  c(
    list(
      link = as.vector(ask("link")), response = as.vector(ask("response")),
      coefficients = flat(if (is.list(coefficients)) unname(coefficients) else list(coefficients))
    ),
    if (is_cv) list(simplest = as.vector(ask("link", "lambda.1se")))
  )
}

# A family object holds the code of R's functions, which is not ours to keep.
without_code <- function(fit) {
  if (inherits(fit, "cv.glmnet")) {
    fit$glmnet.fit <- without_code(fit$glmnet.fit)
  } else if (!is.null(fit$family)) {
    fit$family[] <- lapply(fit$family, function(item) {
      if (!is.function(item)) return(if (is.atomic(item)) item else NA)
      held <- Filter(is.numeric, mget(c(".Theta", "lambda"), environment(item), ifnotfound = NA))
      as.function(list(NULL), list2env(held, parent = globalenv()))
    })
  }
  fit
}

write_fits <- function(path, prepare = identity) {
  data <- make_data()
  fits <- make_fits(data)
  exact <- with(data, list(
    literal = coef(fits$literal, 0.05, exact = TRUE, x = x, y = y, exclude = 3,
                   penalty.factor = c(0.5, 1, 1, 1), lower.limits = -0.2),
    cv_gaussian = coef(fits$cv_gaussian, 0.05, exact = TRUE, x = x, y = y)
  ))
  said <- list(answers = lapply(fits, answers, data), exact = lapply(exact, as.vector))
  objects <- list2env(c(lapply(fits, prepare), said, list(data = data)))
  save(list = ls(objects), envir = objects, file = path, compress = "xz")
}

if (length(folder <- commandArgs(trailingOnly = TRUE)) == 1) {
  version <- packageVersion("glmnet")[1, 1:2]
  write_fits(file.path(folder, paste0("glmnet-", version, ".RData")), without_code)
  if (version >= "5.0") saveRDS(make_fits(make_data())$cv_binomial, file.path(folder, "cv.rds"))
}
