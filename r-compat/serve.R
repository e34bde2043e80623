# The other end of rscript.py. Each line of input names a file, whose request it replaces with the
# answer. The arguments are the files of two functions: one runs a call, and one queries a fit.
library(methods)  # an old Rscript does not attach it
suppressMessages(library(glmnet))
run <- eval(parse(commandArgs(TRUE)[1]))
queries <- eval(parse(commandArgs(TRUE)[2]))

plain <- function(value) {
    if (inherits(value, "Matrix")) value <- as.matrix(value)
    if (is.list(value)) {
        value <- unclass(value)
        value[c("call", "family")] <- NULL
        return(lapply(value, plain))
    }
    if (!is.atomic(value) || is.null(value)) return(NULL)
    structure(if (is.character(value)) as.character(value) else as.double(value), dim = dim(value))
}

answer <- function(request) {
    result <- run(request$call)
    if (!is.null(result$error)) return(result)
    asked <- queries(result$value, result$arguments, request$call$order, request$s, request$exact)
    list(value = result$value, asked = asked, warned = result$warned, stream = result$next_draw)
}

sampler <- if (getRversion() < "3.6") "Rounding" else "Rejection"
cat(packageDescription("glmnet")$Version, format(getRversion()), paste0(sampler, "\n"))
input <- file("stdin", "r")
while (length(path <- readLines(input, 1))) {
    capture.output(answered <- answer(readRDS(path)))
    saveRDS(plain(answered), path, version = 2, compress = FALSE)
    cat("done\n")
    flush(stdout())
}
