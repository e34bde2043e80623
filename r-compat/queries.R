# What a script would ask of a fit. observations.py asks the same of ours, at the `s` given back.
function(result, arguments, order, s, exact) {
    is_cv <- inherits(result, "cv.glmnet")
    fit <- if (is_cv) result$glmnet.fit else result
    ends <- fit$lambda[c(1, length(fit$lambda))]
    if (!all(is.finite(ends)) || (is.null(arguments[["lambda"]]) && ends[1] > 1e30)) return(NULL)
    # Above the path, at two places between its points, and below it.
    if (is.null(s))
        s <- c(2 * ends[1], prod(ends^c(0.63, 0.37)), prod(ends^c(0.18, 0.82)), ends[2] / 2)
    rows <- if (is.null(order)) 1:4 else match(1:4, order)
    offset <- arguments$offset
    new <- list(newx = arguments$x[rows, ])
    offset_name <- intersect(c("newoffset", "offset"), names(formals(predict.glmnet)))
    new[[offset_name]] <- if (is.matrix(offset)) offset[rows, ] else offset[rows]
    ask <- function(object, ...) do.call(predict, c(list(object), new, list(...)))
    stacked <- function(value) as.matrix(if (is.list(value)) do.call(rbind, value) else value)
    printed <- function(object) {
        object$call <- NULL  # it holds the data
        lines <- capture.output(print(object))
        start <- grep(if (inherits(object, "cv.glmnet")) "^Measure" else "Df", lines)[1]
        paste(trimws(lines[start:length(lines)], "right"), collapse = "\n")
    }
    answers <- list(s = s)
    # Where R stops with an error, there is nothing to compare.
    add <- function(name, value)
        answers[[name]] <<- tryCatch(suppressWarnings(value), error = function(e) NULL)
    prints_as_we_do <- packageVersion("glmnet") >= "4.1.1" && getRversion() >= "4"
    is_grouped <- inherits(fit, "mrelnet") || isTRUE(fit$grouped)

    add("coef", stacked(coef(fit, s = s[1:3])))
    add("beyond", stacked(coef(fit, s = s[4])))
    add("link", ask(fit, s = s[1:3]))
    add("response", ask(fit, s = s[1:3], type = "response"))
    if (is.numeric(fit$df)) {  # it is a function in a multinomial path that no variable enters
        add("df", fit$df)
        if (prints_as_we_do) add("printed", printed(fit))
    }
    if (inherits(fit, c("lognet", "multnet")))
        add("class", match(ask(fit, s = s[2:3], type = "class"), fit$classnames) - 1)
    if (!inherits(fit, "mrelnet")) add("deviance", deviance(fit))
    if (!is_grouped) add("nonzero", {
        sets <- predict(fit, s = s[2], type = "nonzero")
        if (!inherits(fit, "multnet")) sets <- list(sets)
        vapply(sets, function(set) seq_len(fit$dim[1]) %in% unlist(set), logical(fit$dim[1]))
    })
    if (inherits(fit, "relaxed")) {
        add("unpenalised", stacked(coef(fit, s = s[1:3], gamma = 0)))
        add("blended", ask(fit, s = s[1:3], gamma = 0.3))
    }
    if (exact) {
        on.exit(glmnet.control(factory = TRUE))  # a refit can leak its control settings
        again <- c("x", "y", "weights", "offset", "penalty.factor", "lower.limits", "upper.limits")
        data <- arguments[intersect(again, names(arguments))]
        add("exact", stacked(do.call(coef, c(list(fit, s = s[2:4], exact = TRUE), data))))
    }
    if (is_cv) {
        if (prints_as_we_do) add("name", unname(result$name))
        add("cv_coef", stacked(coef(result, s = "lambda.min")))
        add("cv_link", ask(result))
        # With a family object, R counts the points if each has one variable.
        if (!is_grouped && length(result$nzero) == length(result$cvm)) {
            add("nzero", result$nzero)
            # A standard error of 0 is printed as the digits of its rounding error.
            if (prints_as_we_do && all(result$cvsd > 1e-12 * result$cvm))
                add("cv_printed", printed(result))
        }
    }
    answers
}
