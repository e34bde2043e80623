# Measures R's glmnet on one case, by the same steps as worker.py: change the two together.
# exchange.py describes the files.

suppressPackageStartupMessages(library(glmnet))
options(warn = -1)
folder <- commandArgs(trailingOnly = TRUE)
read_json <- function(name) {
  jsonlite::read_json(file.path(folder, paste0(name, ".json")), simplifyVector = TRUE)
}
settings <- read_json("settings")
in_parallel <- settings$threads > 1
if (in_parallel) doMC::registerDoMC(settings$threads)

read_array <- function(entry) {
  if (!is.null(entry$indptr)) {
    return(Matrix::sparseMatrix(
      i = read_array(entry$indices), p = read_array(entry$indptr), x = read_array(entry$data),
      dims = entry$shape, index1 = FALSE
    ))
  }
  value <- readBin(entry$file, "double", prod(entry$shape))
  if (length(entry$shape) > 1) dim(value) <- entry$shape
  value
}

write_array <- function(value, name) {
  file <- file.path(folder, paste0("result-", name, ".bin"))
  value <- as.matrix(value)
  writeBin(as.double(value), file)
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

prepare <- function(name) {
  bundle <- read_json(name)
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
  method <- function(generic, ...) {
    given <- c(list(run("glmnet"), ...), job$options)
    list(call = function() do.call(generic, given), fields = function(value) list(value = value))
  }
  loop <- function(items, step) list(call = function() lapply(items, step), fields = no_fields)

  switch(job$task,
    path = ,
    enpath = list(call = function() run("glmnet"), fields = path_fields),
    relax = list(call = function() run("glmnet"), fields = function(fit) {
      c(path_fields(fit), list(relaxed = coef(fit, s = fit$lambda, gamma = 0)))
    }),
    cv = ,
    enpath_cv = list(call = function() run("cv.glmnet", parallel = in_parallel), fields = cv_fields),
    coef = method("coef"),
    predict = method("predict", arrays$x),
    predict_row = method("predict", arrays$x[1, , drop = FALSE]),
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

resident_bytes <- function(field) {
  1024 * as.numeric(gsub("\\D", "", grep(field, readLines("/proc/self/status"), value = TRUE)))
}

clock <- function(timed) {
  start <- Sys.time()
  result <- timed$call()
  end <- Sys.time()
  list(result = result, seconds = as.numeric(end) - as.numeric(start))
}

invisible(prepare("warm-up")$call())
timed <- prepare("job")

invisible(gc())
cat("5", file = "/proc/self/clear_refs")
before <- resident_bytes("VmRSS")
first <- clock(timed)
extra_bytes <- resident_bytes("VmHWM") - before

seconds <- spent <- first$seconds
while (spent < settings$budget ||
  (length(seconds) < settings$min_calls && spent < settings$patience)) {
  seconds <- c(seconds, clock(timed)$seconds)
  spent <- sum(seconds)
}

fields <- timed$fields(first$result)
values <- list(
  seconds = I(seconds),
  extra_bytes = if (in_parallel) NA else extra_bytes, # the forked workers' memory is not seen
  version = paste0("glmnet ", packageVersion("glmnet"), " on R ", getRversion())
)
jsonlite::write_json(
  list(values = values, arrays = Map(write_array, fields, names(fields))),
  file.path(folder, "result.json"),
  auto_unbox = TRUE, digits = NA
)
