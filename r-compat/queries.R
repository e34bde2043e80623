# What a script would ask of a fit. observations.py asks the same of ours.
function(result, newx, newoffset, s, data) {
    is_cv <- inherits(result, "cv.glmnet")
    fit <- if (is_cv) result$glmnet.fit else result
    ask <- function(object, ...) predict(object, newx, newoffset = newoffset, ...)
    stacked <- function(value) as.matrix(if (is.list(value)) do.call(rbind, value) else value)
    printed <- function(object) {
        object$call <- NULL  # it holds the data
        lines <- capture.output(print(object))
        start <- grep(if (inherits(object, "cv.glmnet")) "^Measure" else "Df", lines)[1]
        paste(trimws(lines[start:length(lines)], "right"), collapse = "\n")
    }
    answers <- list(
        coef = stacked(coef(fit, s = s)),
        link = ask(fit, s = s),
        response = ask(fit, s = s, type = "response")
    )
    # A multinomial path that no variable enters has a function as its df.
    if (is.numeric(fit$df)) answers <- c(answers, list(df = fit$df, printed = printed(fit)))
    if (inherits(fit, c("lognet", "multnet"))) {
        answers$class <- match(ask(fit, s = s[2:3], type = "class"), fit$classnames) - 1
    }
    if (!inherits(fit, "mrelnet")) answers$deviance <- deviance(fit)
    if (!inherits(fit, "mrelnet") && !isTRUE(fit$grouped)) {
        answers$nonzero <- as.numeric(unlist(predict(fit, s = s[2], type = "nonzero")))
    }
    if (inherits(fit, "relaxed")) {
        answers$unpenalised <- stacked(coef(fit, s = s, gamma = 0))
        answers$blended <- ask(fit, s = s, gamma = 0.3)
    }
    if (!is.null(data)) {
        on.exit(glmnet::glmnet.control(factory = TRUE))  # a refit can leak its control settings
        refitted <- suppressWarnings(do.call(coef, c(list(fit, s = s[2:4], exact = TRUE), data)))
        answers$exact <- stacked(refitted)
    }
    if (is_cv) {
        answers$name <- unname(result$name)
        answers$cv_coef <- stacked(coef(result, s = "lambda.min"))
        answers$cv_link <- ask(result)
        if (!inherits(fit, "mrelnet") && !isTRUE(fit$grouped)) {
            answers$nzero <- result$nzero
            # A standard error of 0 is printed as the digits of its rounding error.
            if (all(result$cvsd > 1e-12 * result$cvm)) answers$cv_printed <- printed(result)
        }
    }
    answers
}
