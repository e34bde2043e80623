# Measures R's glmnet on each case whose folder is named on the standard input, by the same steps
# as worker.py: change the two together. exchange.py describes the files.

suppressPackageStartupMessages(library(glmnet))
options(warn = -1)
read_json <- function(name) {
  jsonlite::read_json(file.path(folder, paste0(name, ".json")), simplifyVector = TRUE)
}

read_array <- function(entry) {
  if (!is.null(entry$indptr)) {
    return(Matrix::sparseMatrix(
      i = read_array(entry$indices), p = read_array(entry$indptr), x = read_array(entry$data),
      dims = entry$shape, index1 = FALSE
    ))
  }
  value <- readBin(entry$file, "double", prod(entry$shape))
  if (length(entry$shape) > 1) t(matrix(value, entry$shape[2])) else value
}

write_array <- function(value, name) {
  file <- file.path(folder, paste0("result-", name, ".bin"))
  value <- as.matrix(value)
  writeBin(as.double(t(value)), file)
  list(shape = dim(value), dtype = "float64", file = file)
}

path_fields <- function(fit) {
  blocks <- if (is.list(fit$beta)) fit$beta else list(fit$beta)
  fields <- fit[c("lambda", "npasses", "dev.ratio")]
  fields$a0 <- fit$a0
  c(fields, list(beta = do.call(rbind, lapply(blocks, as.matrix))))
}

cv_fields <- function(cv) {
  c(path_fields(cv$glmnet.fit), cv[c("cvm", "cvsd", "lambda.min", "lambda.1se")])
}

no_fields <- function(result) setNames(list(), character())

# What a call starts from. Each is made on first use, as its twin in calls.py is.
call_scope <- function(x, y, run, kept) {
  row <- x[1, , drop = FALSE]
  delayedAssign("fit", run("glmnet"))
  delayedAssign("relaxed", run("glmnet", relax = TRUE))
  delayedAssign("cv", run("cv.glmnet", foldid = rep_len(1:10, nrow(x))))
  delayedAssign("link", drop(predict(fit, x, s = 0.02)))
  delayedAssign("rds", {
    saveRDS(cv, file.path(kept, "cv.rds"))
    file.path(kept, "cv.rds")
  })
  delayedAssign("predictors", setNames(
    data.frame(x[, 1:10], lapply(11:13, function(j) factor(floor(2 * x[, j])))),
    c(paste0("x", 1:10), paste0("f", 1:3))
  ))
  delayedAssign("frame", cbind(predictors, y = y))
  delayedAssign("holed", replace(x, x > 2, NA))
  delayedAssign("means", colMeans(x))
  environment()
}

prepare <- function(settings) {
  in_parallel <- settings$threads > 1
  if (in_parallel) doMC::registerDoMC(settings$threads)
  bundle <- read_json("job")
  job <- bundle$values
  arguments <- job$arguments
  names(arguments) <- chartr("_", ".", names(arguments))
  arrays <- lapply(bundle$arrays, read_array)
  if (is.list(arguments$family)) {
    arguments$family <- match.fun(arguments$family$name)(link = arguments$family$link)
  } else if (arguments$family == "cox") {
    arrays$y <- survival::Surv(arrays$y[, 1], arrays$y[, 2])
  }

  # Arrays go by name, as in a script, because glmnet keeps its call and evaluates it again.
  list2env(arrays, globalenv())
  arguments <- c(sapply(names(arrays), as.name), arguments)
  run <- function(fitter, ...) do.call(fitter, modifyList(arguments, list(...)), envir = globalenv())
  loop <- function(items, step) list(call = function() lapply(items, step), fields = no_fields)

  switch(job$task,
    path = ,
    enpath = list(call = function() run("glmnet"), fields = path_fields),
    relax = list(call = function() run("glmnet"), fields = function(fit) {
      c(path_fields(fit), list(relaxed = coef(fit, s = fit$lambda, gamma = 0)))
    }),
    cv = ,
    enpath_cv = list(call = function() run("cv.glmnet", parallel = in_parallel), fields = cv_fields),
    call = {
      scope <- call_scope(arrays$x, arrays$y, run, settings$kept)
      code <- str2lang(job$options$r)
      fields <- if (job$options$checked) function(value) list(value = value) else no_fields
      list(call = function() eval(code, scope), fields = fields)
    },
    repeat_cv = loop(job$options$seeds, function(seed) {
      set.seed(seed)
      run("cv.glmnet")
    }),
    cv_alpha = loop(job$options$alphas, function(alpha) run("cv.glmnet", alpha = alpha)),
    import = list(fields = no_fields, call = function() {
      stopifnot(system2(file.path(R.home("bin"), "Rscript"), c("-e", shQuote("library(glmnet)"))) == 0)
    })
  )
}

measure <- function() {
  settings <- read_json("settings")
  timed <- prepare(settings)
  seconds <- numeric()
  best <- Inf
  spent <- steady <- 0
  repeat {
    result <- NULL
    start <- Sys.time()
    result <- timed$call()
    end <- Sys.time()
    last <- as.numeric(end) - as.numeric(start)
    seconds[length(seconds) + 1] <- last
    steady <- if (last < best * (1 - settings$gain)) 0 else steady + 1
    best <- min(best, last)
    spent <- spent + last
    if (best > settings$long_call ||
      (spent >= settings$most && length(seconds) > 1) ||
      (spent >= settings$least && steady >= settings$steady_calls)) {
      break
    }
  }
  fields <- timed$fields(result)
  values <- list(
    seconds = I(seconds),
    version = paste0(getRversion(), " with glmnet ", packageVersion("glmnet"))
  )
  jsonlite::write_json(
    list(values = values, arrays = Map(write_array, fields, names(fields))),
    file.path(folder, "result.json"),
    auto_unbox = TRUE, digits = NA
  )
}

input <- file("stdin", "r")
while (length(folder <- readLines(input, 1))) {
  measure()
  cat("finished\n")
  flush(stdout())
}
