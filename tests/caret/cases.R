# Runs caret and keeps what it said, for caret_cases.py to check.
#   Rscript cases.R OUT.rds                  the fixed cases, without caret's code: the recording
#   Rscript cases.R OUT.rds FIRST LAST       random cases on real tables, with whole objects
#   Rscript cases.R OUT.rds corners          unusual cases, with whole objects
suppressMessages({library(caret); library(glmnet)})

quietly <- function(code) {
  capture.output(value <- tryCatch(suppressWarnings(code), error = function(e) NULL))
  value
}

# A train object holds functions of caret and of glmnet, which are not ours to distribute.
without_code <- function(model) {
  model$modelInfo <- model$times <- model$call <- model$resampledCM <- NULL
  model$control <- Filter(Negate(is.function), model$control)
  model$preProcess$knnSummary <- NULL
  model$finalModel$call[[1]] <- quote(glmnet)
  model$finalModel$call$x <- quote(x)
  model$finalModel$call$y <- quote(y)
  if (!is.null(model$terms)) attr(model$terms, ".Environment") <- NULL
  model
}

# `formula` is text, or the name of the outcome alone for train(x, y).
run_case <- function(data, formula, control = list(), ..., new = head(data, 12), seed = 1) {
  arguments <- list(...)
  case <- list(data = data, formula = formula, control = control, arguments = arguments,
               new = new, seed = seed)
  if (!is.null(control$summaryFunction)) control$summaryFunction <- get(control$summaryFunction)
  if (!is.null(arguments$na.action)) arguments$na.action <- as.name(arguments$na.action)
  inputs <- if (grepl("~", formula)) list(as.formula(formula), data)
            else list(data[names(data) != formula], data[[formula]])
  if (!grepl("~", formula)) new <- new[names(new) != formula]
  control <- suppressWarnings(do.call(trainControl, control))
  set.seed(seed)
  model <- quietly(do.call(train, c(inputs, method = "glmnet", list(trControl = control), arguments)))
  if (is.null(model)) return(case)
  c(case, list(
    next_draw = runif(1), model = model, printed = capture.output(print(model)),
    raw = quietly(predict(model, new)),
    prob = if (model$modelType == "Classification") quietly(predict(model, new, type = "prob")),
    importance = quietly(varImp(model)$importance)
  ))
}

fixed_cases <- function() {
  cv <- function(...) list(method = "cv", number = 3, ...)
  grid <- expand.grid(alpha = c(0, 0.6), lambda = c(0.004, 0.05, 900))
  cars <- transform(mtcars, am = factor(am, labels = c("auto", "manual")))[c(1:7, 9:10)]
  flowers <- iris[c(1:20, 51:70, 101:120), ]
  air <- head(airquality[!is.na(airquality$Ozone), ], 40)
  rare <- transform(cars[1:5], once = rep(0:1, c(31, 1)), twice = rep(1:0, c(2, 30)))
  brief <- function(...) run_case(..., nlambda = 20)
  list(
    scaled = run_case(cars, "mpg ~ wt + hp + qsec", list(number = 5),
                      preProcess = c("center", "scale"), tuneGrid = data.frame(alpha = 0.5, lambda = 0.3)),
    terms = brief(cars, "log(mpg) ~ poly(wt, 2) + factor(cyl) * am + scale(hp) + ordered(gear)",
                  list(method = "repeatedcv", number = 3, repeats = 2, selectionFunction = "oneSE")),
    roc = brief(cars, "am ~ mpg + qsec + disp", cv(classProbs = TRUE, summaryFunction = "twoClassSummary",
                savePredictions = "final"), metric = "ROC", weights = 1:32 / 8),
    classes = brief(flowers, "Species", list(number = 4, returnResamp = "all"), tuneGrid = grid),
    log_loss = brief(flowers, "Species ~ .", list(method = "LGOCV", number = 3, p = 0.6,
                     classProbs = TRUE, summaryFunction = "mnLogLoss", search = "random")),
    imputed = brief(air, "Ozone", cv(), preProcess = c("medianImpute", "scale"), standardize = FALSE),
    omitted = brief(air, "Ozone ~ .", list(method = "LOOCV"), na.action = "na.omit", tuneLength = 2),
    filtered = brief(rare, "mpg ~ .", cv(), preProcess = c("nzv", "center"), tuneGrid = grid),
    contrasts = brief(cars, "mpg ~ wt + am", list(method = "none"), contrasts = list(am = "contr.sum"))
  )
}

corner_cases <- function() {
  cv <- function(...) list(method = "cv", number = 3, ...)
  grid <- expand.grid(alpha = c(0.2, 1), lambda = c(0.01, 0.2))
  short <- function(...) run_case(..., tuneGrid = grid)
  set.seed(1)
  wide <- data.frame(y = rnorm(24), matrix(rnorm(24 * 20), 24))
  cars <- transform(mtcars, gear = factor(gear, 2:5), cyl = paste0("c", cyl), vs = vs > 0)
  odd <- setNames(cars[c("mpg", "wt", "cyl", "hp")], c("m p g", "car weight", "the cyl", "array"))
  rare <- iris[c(1:20, 51:70, 101:103), ]
  gaps <- airquality[!is.na(airquality$Ozone), ]
  gaps$Month <- factor(replace(gaps$Month, c(3, 50), NA))
  list(
    wide = run_case(wide, "y", list(number = 4)),
    levels = short(cars, "mpg ~ .", cv(), preProcess = c("center", "scale")),
    order = short(cars, "mpg ~ cyl:vs + vs + hp:wt + wt - 1", cv()),
    removed = short(cars, "mpg ~ . - qsec", cv()),
    backticks = short(odd, "`m p g` ~ . + log(`car weight`):`the cyl`", cv(), preProcess = "scale"),
    matrix_contrasts = short(cars, "mpg ~ wt + cyl", cv(), contrasts = list(cyl = "contr.helmert")),
    rare_class = short(rare, "Species", list(number = 6, returnResamp = "all")),
    gaps = short(gaps, "Ozone ~ .", cv(), na.action = "na.pass", preProcess = "medianImpute"),
    unimputed = short(na.omit(gaps)[-5], "Ozone", cv(), new = head(gaps[-5], 8)),
    penalties = short(mtcars[1:5], "mpg", list(number = 3), penalty.factor = c(0, 1, 2, 1),
                      upper.limits = 0.5, preProcess = "scale"),
    own_path = short(mtcars, "mpg", cv(), lambda = c(1, 0.1, 0.05)),
    counts = short(mtcars, "carb", cv(), family = "poisson"),
    relaxed = short(mtcars[1:4], "mpg", cv(), relax = TRUE, nlambda = 5),
    null_models = run_case(mtcars, "mpg", cv(), tuneGrid = expand.grid(alpha = 1:2 / 2, lambda = 5:6 * 100)),
    index_out = short(mtcars, "mpg", list(index = list(a = 1:20, b = c(5:30, 5L)), indexOut = list(a = 25:32, b = 1:9))),
    seeds = short(mtcars, "mpg", cv(seeds = list(1:2, 3:4, 5:6, 77L))),
    many_folds = short(head(mtcars, 12), "mpg", list(method = "cv", number = 20)),
    cuts = short(mtcars, "mpg", cv(preProcOptions = list(freqCut = 1.3, uniqueCut = 20)), preProcess = "nzv")
  )
}

# Models that R can save and that ep.caret.train cannot make.
foreign_cases <- function() {
  one <- function(..., control = list(method = "cv", number = 2))
    run_case(mtcars[1:6], ..., control = control, tuneGrid = data.frame(alpha = 1, lambda = 0.1))
  recipe <- recipes::step_log(recipes::recipe(mpg ~ ., mtcars[1:6]), wt)
  bare <- train(as.matrix(mtcars[-1]), mtcars$mpg, method = "glmnet", preProcess = c("corr", "scale"),
                trControl = trainControl("none", returnData = FALSE))
  with_factor <- transform(mtcars[1:6], cyl = factor(cyl))
  list(
    boot632 = one("mpg ~ .", control = list(method = "boot632", number = 2)),
    timeslice = one("mpg", control = list(method = "timeslice", initialWindow = 20, horizon = 10)),
    helmert = run_case(transform(with_factor, cyl = C(cyl, contr.helmert(3))), "mpg ~ .", list(number = 2)),
    pca = one("mpg ~ .", preProcess = "pca"),
    range = one("mpg", preProcess = "range"),
    corr = one("mpg", preProcess = c("corr", "center")),
    ns = one("mpg ~ splines::ns(wt, 2) + hp"),
    predictionBounds = one("mpg", control = list(number = 2, predictionBounds = c(20, NA))),
    matrix = list(new = head(mtcars), raw = quietly(predict(bare, as.matrix(head(mtcars)[-1]))), model = bare),
    cyl = run_case(with_factor, "mpg", list(number = 2)),
    recipe = list(new = head(mtcars), model = quietly(train(
      recipe, mtcars[1:6], method = "glmnet", trControl = trainControl("none")
    )))
  )
}

real_tables <- function() {
  packages <- intersect(c("datasets", "MASS", "survival", "nlme", "rpart", "lattice", "caret"),
                        rownames(installed.packages()))
  found <- new.env()
  for (package in packages) {
    items <- data(package = package)$results[, "Item"]
    files <- unique(sub(".*\\((.*)\\)", "\\1", items))
    suppressWarnings(data(list = files, package = package, envir = found))
  }
  tables <- lapply(Filter(is.data.frame, mget(sort(ls(found)), found)), function(table) {
    usable <- function(column) is.null(dim(column)) && mean(is.na(column)) < 0.3 &&
      (class(column)[1] %in% c("numeric", "integer", "logical") || nlevels(column) %in% 2:8)
    data.frame(Filter(usable, as.list(table)))
  })
  Filter(function(table) nrow(table) >= 30 && ncol(table) >= 4, tables)
}

random_case <- function(seed, tables) {
  set.seed(seed)
  one <- function(...) sample(list(...), 1)[[1]]
  maybe <- function(chance, value) if (runif(1) < chance) value
  data <- sample(tables, 1)[[1]]
  method <- one("boot", "boot", "cv", "cv", "cv", "repeatedcv", "LGOCV", "LOOCV", "none")
  data <- data[sample(nrow(data), min(nrow(data), if (method == "LOOCV") 25 else one(40, 150, 400))),
               sample(ncol(data), min(ncol(data), one(6, 12, 45)))]
  y <- sample(names(data), 1)
  data <- data[!is.na(data[[y]]), ]
  if (is.numeric(data[[y]]) && runif(1) < 0.4) data[[y]] <- data[[y]] > median(data[[y]])
  classes <- if (is.numeric(data[[y]])) 0 else length(unique(data[[y]]))
  if (classes) data[[y]] <- factor(data[[y]], labels = sample(c(letters, LETTERS), classes))
  by_formula <- runif(1) < 0.7
  if (!by_formula) data <- data[vapply(data, is.numeric, NA) | names(data) == y]
  steps <- maybe(0.6, sample(c("center", "scale", "zv", "nzv", "medianImpute"), sample(4, 1)))
  imputes <- "medianImpute" %in% steps
  if (!by_formula && !imputes) data <- na.omit(data)
  n <- nrow(data)
  summary <- if (classes) one(NULL, "mnLogLoss", if (classes == 2) "twoClassSummary")
  control <- list(
    method = method, number = sample(2:5, 1), repeats = if (method == "repeatedcv") 2,
    p = maybe(0.5, runif(1, 0.5, 0.9)), summaryFunction = summary,
    classProbs = !is.null(summary) || (classes > 0 && runif(1) < 0.3), search = maybe(0.1, "random"),
    selectionFunction = one("best", "best", if (method != "LOOCV") "oneSE", "tolerance"),
    returnResamp = maybe(0.3, "all"), savePredictions = one(NULL, NULL, "final", "all"),
    index = if (!anyNA(data) && method != "none" && method != "LOOCV")
      maybe(0.1, replicate(3, sample(n, 0.8 * n, runif(1) < 0.5), simplify = FALSE))
  )
  size <- if (classes) 0.3 else sd(data[[y]])
  count <- if (method == "none") 1 else sample(4, 2)
  arguments <- list(
    preProcess = steps, tuneLength = count[1], weights = maybe(0.2, runif(n, 0.2, 3)),
    tuneGrid = maybe(0.4, expand.grid(alpha = sample(c(0, 0.05, 0.5, 1), count[1]),
                                      lambda = size * 10^runif(tail(count, 1), -4, 0.7))),
    metric = if (is.null(summary)) maybe(0.3, if (classes) "Kappa" else one("Rsquared", "MAE")),
    na.action = if (by_formula) if (imputes) "na.pass" else "na.omit",
    standardize = maybe(0.15, FALSE), intercept = maybe(0.07, FALSE), nlambda = maybe(0.1, 25),
    lower.limits = maybe(0.1, one(0, -0.1)), thresh = maybe(0.1, 1e-9), exclude = maybe(0.05, 1),
    type.multinomial = if (classes > 2) maybe(0.2, "grouped")
  )
  given <- function(values) Filter(Negate(is.null), values)
  formula <- if (by_formula) paste(y, "~ .") else y
  do.call(run_case, c(list(data, formula, given(control), seed = seed), given(arguments)))
}

split_case <- function(seed, tables) {
  set.seed(seed)
  table <- sample(tables, 1)[[1]]
  y <- table[[sample(ncol(table), 1)]]
  y <- head(sample(y[!is.na(y)]), sample(c(4, 15, 40, 120), 1))
  if (is.numeric(y)) y <- y * sample(c(1, 1, -1, 1e-6, 1e4), 1)
  case <- list(y = y, p = runif(1, 0.1, 0.95), k = sample(2:12, 1), times = sample(2, 1), seed = seed)
  set.seed(seed)
  c(case, quietly(list(
    partitions = createDataPartition(y, case$times, case$p),
    folds = createFolds(y, case$k, list = FALSE), next_draw = runif(1)
  )))
}

main <- function(out, first = NULL, last = NULL) {
  if (identical(first, "corners"))
    return(saveRDS(list(trained = corner_cases(), foreign = foreign_cases()), out, compress = FALSE))
  tables <- real_tables()
  if (is.null(first)) {
    trained <- lapply(fixed_cases(), function(case) replace(case, "model", list(without_code(case$model))))
    seeds <- 1:25
  } else {
    trained <- setNames(lapply(first:last, random_case, tables), first:last)
    seeds <- (10 * as.integer(first)):(10 * as.integer(last))
  }
  saveRDS(list(trained = trained, splits = lapply(seeds, split_case, tables)), out, compress = if (is.null(first)) "xz" else FALSE)
}

if (!sys.nframe()) do.call(main, as.list(commandArgs(TRUE)))
