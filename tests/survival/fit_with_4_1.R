# Fits each case under the given folder. A case is a folder with a file for each argument: doubles
# (.f8) or one word (.txt). Its results go beside them, as doubles (.out).
if (!suppressMessages(require(glmnet))) quit(status = 41)
if (!startsWith(format(packageVersion("glmnet")), "4.1")) quit(status = 41)

for (case in list.dirs(commandArgs(TRUE), recursive = FALSE)) {
  arguments <- list(family = "cox")
  for (path in list.files(case, full.names = TRUE)) {
    arguments[[tools::file_path_sans_ext(basename(path))]] <-
      if (endsWith(path, ".txt")) readLines(path) else readBin(path, "double", file.size(path) / 8)
  }
  y <- matrix(arguments$y, length(arguments$foldid))
  arguments$y <- do.call(survival::Surv, unname(split(y, col(y))))
  if (!is.null(arguments$strata)) arguments$y <- stratifySurv(arguments$y, arguments$strata)
  arguments$x <- matrix(arguments$x, nrow(y))
  if (!is.null(arguments$sparse)) arguments$x <- Matrix::Matrix(arguments$x, sparse = TRUE)
  arguments[c("strata", "sparse")] <- NULL
  flags <- intersect(names(arguments), c("standardize", "grouped", "keep"))
  arguments[flags] <- lapply(arguments[flags], as.logical)

  cv <- suppressWarnings(do.call(cv.glmnet, arguments))
  results <- c(
    cv$glmnet.fit[c("lambda", "beta", "dev.ratio", "nulldev", "npasses")],
    cv[c("cvm", "cvsd", "lambda.min", "lambda.1se", "fit.preval")]
  )
  for (name in names(results)) {
    writeBin(as.double(t(as.matrix(results[[name]]))), file.path(case, paste0(name, ".out")))
  }
}
