# Records an R script's glmnet fits for enpath_py. It needs base R 3.4 or later. MIT licence.
#
#     source("record.R")
#     record_glmnet("calls.rds")
#
# The record holds the data of every fit, so share it only as you would share the data.
#
# It is a header and then an entry a call, serialised one after another. Each is appended as its
# call ends, so a crash loses none that came before.

record_glmnet <- local(envir = new.env(parent = baseenv()), {
    FITS <- c("glmnet", "cv.glmnet", "relax.glmnet", "bigGlm")
    MOST_REMEMBERED <- 2^28  # bytes of stored values that are held, to know them again

    path <- NULL
    process <- Sys.getpid()
    fitting <- FALSE  # within a fit, whose own fits are not the script's
    training <- NULL  # the caret::train that is running
    trainings <- stored <- remembered_bytes <- 0
    remembered <- new.env()
    said <- character()

    # ---- The file

    append_entry <- function(entry) {
        connection <- gzfile(path, "ab", compression = 1)
        on.exit(close(connection))
        # In one step, which no interrupt cuts.
        writeBin(serialize(entry, NULL, version = 2), connection)
    }

    begin <- function(file) {
        header <- "enpath_py record 1"
        if (isTRUE(file.size(file) > 0) && !identical(try(readRDS(file), silent = TRUE), header))
            stop(file, " exists and is not a record, so it is not overwritten", call. = FALSE)
        saveRDS(header, file, version = 2)
        path <<- normalizePath(file)  # the script may change directory
        stored <<- 0
        said <<- character()
        forget()
    }

    say <- function(note) {
        if (note %in% said) return()
        said <<- c(said, note)
        cat("record_glmnet: ", note, "\n", sep = "", file = stderr())
        append_entry(list(note = note))
    }

    forget <- function() {
        remembered <<- new.env()
        remembered_bytes <<- 0
    }

    fingerprint <- function(value) {
        if (is.list(value)) value <- value[["x"]]
        some <- unclass(value)[round(seq(1, length(value), length.out = min(length(value), 512)))]
        paste(length(value), if (is.numeric(some)) sum(some * sqrt(seq_along(some))))
    }

    # Writes the entry. Each of `shared` is written once, and is a number in every entry.
    write_entry <- function(entry, shared) {
        if (remembered_bytes > MOST_REMEMBERED) forget_all_but(shared)
        keys <- vapply(shared, fingerprint, "")
        numbers <- vapply(seq_along(shared), function(i) number_of(shared[[i]], keys[i]), 0)
        new <- which(is.na(numbers))
        numbers[new] <- stored + seq_along(new)
        names(numbers) <- names(shared)
        stored <<- stored + length(new)
        append_entry(c(entry, list(numbers = numbers, values = shared[new])))
        for (i in new) remember(shared[[i]], keys[i], numbers[[i]])
    }

    number_of <- function(value, key) {
        for (each in remembered[[key]]) if (identical(each$value, value)) return(each$number)
        NA_real_
    }

    remember <- function(value, key, number) {
        remembered[[key]] <- c(list(list(value = value, number = number)), remembered[[key]])
        remembered_bytes <<- remembered_bytes + as.numeric(utils::object.size(value))
    }

    forget_all_but <- function(values) {
        numbers <- lapply(values, function(value) number_of(value, fingerprint(value)))
        forget()
        for (i in which(!is.na(numbers)))
            remember(values[[i]], fingerprint(values[[i]]), numbers[[i]])
        remembered_bytes <<- 0
    }

    # ---- Values, without code or environments

    plain <- function(value) {
        if (inherits(value, "family")) return(plain_family(value))
        if (is.function(value) || is.environment(value) || is.language(value)) return(NULL)
        if (isS4(value)) return(if (inherits(value, c("dgCMatrix", "dtCMatrix"))) value)
        kept <- c("names", "dim", "dimnames", "levels", "class", "strata", "type")
        if (is.list(value)) {
            result <- lapply(unclass(value), plain)
            return(structure(result, class = oldClass(value)))
        }
        if (!all(names(attributes(value)) %in% kept))
            attributes(value) <- attributes(value)[intersect(names(attributes(value)), kept)]
        value
    }

    # A family's name rounds theta and the link's power. Its functions hold them whole.
    plain_family <- function(family) {
        held <- function(f, name) {
            found <- if (!is.null(environment(f))) get0(name, environment(f), inherits = FALSE)
            `attr<-`(list(), name, if (is.numeric(found)) found)
        }
        structure(class = "family", list(
            family = family$family, link = family$link, varfun = plain(family$varfun),
            variance = held(family$variance, ".Theta"), linkfun = held(family$linkfun, "lambda")
        ))
    }

    plain_argument <- function(value, name) {
        if (name == "family" && is.function(value)) value <- value()
        if (is.data.frame(value) && name %in% c("x", "y")) value <- data.matrix(value)
        if (!isS4(value) || !inherits(value, "Matrix")) return(plain(value))
        if (name != "x" || !inherits(value, "sparseMatrix")) return(Matrix::as.matrix(value))
        if (!inherits(value, "dgCMatrix"))
            value <- methods::as(methods::as(value * 1, "CsparseMatrix"), "generalMatrix")
        list(x = value@x, i = value@i, p = value@p, dim = value@Dim, columns = colnames(value))
    }

    # do.call puts whole values, and the function itself, where their names would be.
    text_of <- function(call, name) {
        brief <- function(part) {
            if (is.call(part)) return(as.call(lapply(part, brief)))
            is_short <- is.atomic(part) && length(part) <= 1
            if (is.symbol(part) || is.null(part) || is.pairlist(part) || is_short) part
            else as.name(paste0("<", class(part)[1], ">"))
        }
        if (!is.null(name) && !is.call(call[[1]])) call[[1]] <- as.name(name)
        paste(trimws(deparse(brief(call), 500, nlines = 10)), collapse = " ")
    }

    package_of <- function(environment) {
        top <- topenv(environment)
        if (isNamespace(top) && !isBaseNamespace(top)) getNamespaceName(top)[[1]]
    }

    # Where a package made the call: that package, and the script's own call into it.
    origin_of <- function(call, name, frame) {
        if (!is.null(training)) return(list(package = "caret", text = training$text))
        caller <- do.call(parent.frame, list(), envir = frame)
        functions <- lapply(seq_len(sys.nframe()), sys.function)
        packages <- lapply(functions, function(each) package_of(environment(each)))
        package <- package_of(caller)
        # caret keeps its code for each model outside its namespace.
        if (is.null(package) && !identical(caller, globalenv()) && "caret" %in% packages)
            package <- "caret"
        if (is.null(package)) return(list(text = text_of(call, name)))
        first <- match(TRUE, vapply(packages, identical, TRUE, package))
        list(package = package, text = if (is.na(first)) name else text_of(sys.call(first), NULL))
    }

    state <- function() get0(".Random.seed", globalenv(), inherits = FALSE)

    now <- function() as.numeric(Sys.time())

    # The recorder's own work must not stop the script, warn in it, or move its stream.
    aside <- function(work) {
        before <- state()
        on.exit(if (!is.null(before)) assign(".Random.seed", before, globalenv()))
        tryCatch(suppressMessages(suppressWarnings(work)), error = function(e) {
            try(say(paste("a call was not recorded:", conditionMessage(e))), silent = TRUE)
        })
    }

    # ---- Watching a call

    # An argument can draw numbers or make fits, so it must be evaluated just when the function
    # asks for it. Each is replaced by a promise of `evaluate(name, the original promise)`.
    # The result has an unevaluated argument for each name: a constant, or a symbol in `promises`.
    intercept_arguments <- function(frame, formal_names, evaluate) {
        given <- Filter(function(name) !eval(call("missing", as.name(name)), frame), formal_names)
        promises <- new.env()
        .Internal(importIntoEnv(promises, given, frame, given))  # the one copy that forces nothing
        originals <- sapply(setdiff(given, "..."), as.name, simplify = FALSE)
        through <- function(name) as.call(list(evaluate, name, originals[[name]]))
        for (name in names(originals))
            do.call(delayedAssign, list(name, through(name), promises, frame))
        if ("..." %in% given) {
            dots <- as.list(substitute(list(...), promises))[-1]
            labels <- if (is.null(names(dots))) character(length(dots)) else names(dots)
            labels[labels == ""] <- seq_len(sum(labels == ""))
            for (i in seq_along(dots)) {
                if (identical(dots[[i]], quote(expr = ))) next
                # A constant stays, since the call that a fit keeps shows it.
                is_constant <- !is.language(dots[[i]])
                originals[labels[i]] <- if (is_constant) dots[i] else list(as.name(paste0("..", i)))
                if (!is_constant) dots[[i]] <- through(labels[i])
            }
            holder <- do.call(function(...) environment(), dots, envir = promises)
            .Internal(importIntoEnv(frame, "...", holder, "..."))
        }
        list(promises = promises, originals = originals)
    }

    # Runs a function's own code in its own frame, as the function itself would.
    run <- function(code, frame, call, on_warning = identity, on_error = identity) {
        do.call(delayedAssign, list("result", code, frame, environment()))
        the_function <- function() result
        is_ours <- function(condition) identical(conditionCall(condition), quote(the_function()))
        withCallingHandlers(the_function(), warning = function(w) {
            on_warning(w)
            if (is_ours(w)) {
                warning(`[[<-`(w, "call", call))
                invokeRestart("muffleWarning")
            }
        }, error = function(e) {
            on_error(e)
            if (is_ours(e)) stop(`[[<-`(e, "call", call))
        })
    }

    # `watch(code, frame, call)` takes the place of the function's code.
    watched <- function(f, watch) {
        code <- body(f)
        enter <- function() watch(code, parent.frame(), sys.call(sys.parent()))
        body(f) <- as.call(list(enter))
        f
    }

    watch_fit <- function(name, formal_names) function(code, frame, call) {
        if (fitting) return(run(code, frame, call))
        if (Sys.getpid() != process) {
            aside(say("fits in forked parallel workers are missing; run the script on one core"))
            return(run(code, frame, call))
        }
        entry <- aside(origin_of(call, name, frame))
        control <- glmnet::glmnet.control()
        before <- state()
        values <- exclusions <- list()
        warnings <- character()
        error <- NULL
        waited <- 0

        evaluate <- function(name, value) {
            started <- now()
            has_drawn <- !identical(state(), before)
            was_fitting <- fitting
            fitting <<- FALSE
            on.exit(fitting <<- was_fitting)
            values[name] <<- list(value)
            if (!has_drawn) before <<- state()
            waited <<- waited + now() - started
            if (is.function(value) && name != "family") watched(value, note_exclusion) else value
        }
        note_exclusion <- function(code, frame, call) {
            x <- if (exists("x", frame, inherits = FALSE)) frame$x else evalq(list(...)$x, frame)
            # The function's own return() leaves through here.
            do.call(on.exit, list(as.call(list(function() aside({
                columns <- returnValue()
                exclusions[[length(exclusions) + 1]] <<-
                    list(rows = nrow(x), total = sum(x), columns = plain(columns))
            }))), TRUE), envir = frame)
            run(code, frame, call)
        }
        arguments <- intercept_arguments(frame, formal_names, evaluate)

        started <- now()
        fitting <<- TRUE
        finish <- function(result) {
            seconds <- now() - started - waited
            after <- state()
            on.exit(fitting <<- FALSE)
            # In R 3.4, a call that is cut short seems to return whatever was computed last.
            if (is.null(error) && !inherits(result, if (name == "cv.glmnet") name else "glmnet"))
                error <- "it was interrupted, or left at a warning"
            if (!is.null(error)) result <- NULL
            aside({
                # relax.glmnet evaluates its arguments afresh from its call, and not through us.
                for (left in setdiff(names(arguments$originals), names(values))) {
                    original <- arguments$originals[[left]]
                    if (!is.symbol(original) || (name == "relax.glmnet" && is.null(error)))
                        values[left] <- list(eval(original, arguments$promises))
                }
                shared <- Map(plain_argument, values, names(values))
                names(shared) <- sprintf("argument %s", names(values))
                folds <- if (name == "cv.glmnet" && !is.null(result)) plain(frame[["foldid"]])
                write_entry(c(entry, list(
                    "function" = name, training = training$number,
                    given = names(arguments$originals), exclusions = exclusions,
                    glmnet = getNamespaceVersion("glmnet")[[1]], r = format(getRversion()),
                    kind = RNGkind(), warnings = unique(warnings), seconds = seconds,
                    result = plain(result), error = error
                )), c(shared, list(control = plain(control), before = before, after = after,
                                   folds = folds, passed_to = names(formals(glmnet::glmnet)),
                                   formals = formal_names)))
            })
        }
        on.exit(finish(returnValue()))
        run(code, frame, call,
            function(w) if (fitting) warnings <<- c(warnings, conditionMessage(w)),
            function(e) error <<- conditionMessage(e))
    }

    # caret's fits are recorded one by one. This adds what train itself was given, and found.
    watch_training <- function(formal_names) function(code, frame, call) {
        if (!is.null(training) || Sys.getpid() != process) return(run(code, frame, call))
        is_train <- function(each) grepl("^(caret::)?train", deparse(each[[1]], nlines = 1))
        trainings <<- trainings + 1
        written <- c(Filter(is_train, sys.calls()), call)[[1]]
        own <- list(number = trainings, text = text_of(written, "train"))
        before <- state()
        values <- list()
        intercept_arguments(frame, formal_names, function(name, value) {
            has_drawn <- !identical(state(), before)
            running <- training
            training <<- NULL
            on.exit(training <<- running)
            values[name] <<- list(value)
            if (!has_drawn) before <<- state()
            value
        })
        finish <- function(result) {
            training <<- NULL
            if (inherits(result, "train") && inherits(result$finalModel, "glmnet")) aside({
                control <- result$control
                x <- if (!inherits(values[["x"]], "recipe")) plain_argument(values[["x"]], "x")
                settings <- c("method", "number", "repeats", "p", "search", "selectionFunction")
                write_entry(list(
                    trained = own$number, metric = result$metric, results = plain(result$results),
                    best = plain(result$bestTune), resamples = plain(control$index),
                    has_index = !is.null(values[["trControl"]][["index"]]),
                    pre_process = plain(values[["preProcess"]]), control = plain(control[settings])
                ), list(x = x, before = before, after = state()))
            })
        }
        training <<- own
        on.exit(finish(returnValue()))
        run(code, frame, call)
    }

    # ---- Putting the watchers in place

    # Wherever the function is bound: its namespace, its methods, the search path, and importers.
    replace <- function(package, name, watch_for) {
        namespace <- asNamespace(package)
        original <- get0(name, namespace, inherits = FALSE)
        if (is.null(original)) return()
        replacement <- watched(original, watch_for(names(formals(original))))
        places <- c(namespace, namespace[[".__S3MethodsTable__."]],
                    lapply(seq_along(search()), as.environment),
                    lapply(loadedNamespaces(), function(each) parent.env(asNamespace(each))))
        for (place in places) if (identical(get0(name, place, inherits = FALSE), original)) {
            is_locked <- bindingIsLocked(name, place)
            unlockBinding(name, place)
            assign(name, replacement, place)
            if (is_locked) lockBinding(name, place)
        }
    }

    # The recorder loads no package, so the script still chooses its own library.
    when_loaded <- function(package, action) {
        if (isNamespaceLoaded(package)) action()
        setHook(packageEvent(package, "onLoad"), function(...) action())
    }

    watch_cluster <- function(formal_names) function(code, frame, call) {
        aside(say("the script started parallel workers, and any fits of their own are missing"))
        run(code, frame, call)
    }

    install <- function() {
        when_loaded("glmnet", function() lapply(FITS, function(name)
            replace("glmnet", name, function(formal_names) watch_fit(name, formal_names))))
        when_loaded("caret", function()
            lapply(c("train.default", "train.recipe"), replace, package = "caret", watch_training))
        when_loaded("parallel", function() replace("parallel", "makePSOCKcluster", watch_cluster))
        when_loaded("parallelly", function()
            replace("parallelly", "makeClusterPSOCK", watch_cluster))
    }

    # A second call, even after this file is sourced again, only starts a new record.
    function(file, final = FALSE) {
        running <- getOption("enpath_py.recorder")
        if (is.null(running)) {
            begin(file)
            install()
            options(enpath_py.recorder = if (final) identity else begin)
        } else {
            running(file)
        }
        invisible(file)
    }
})

# ep.record has R read this file in place of the user's profile, which is then read from here.
if (nzchar(Sys.getenv("ENPATH_RECORD"))) local({
    record_glmnet(Sys.getenv("ENPATH_RECORD"), final = TRUE)
    rm("record_glmnet", envir = globalenv())
    own <- Sys.getenv("ENPATH_PROFILE")
    Sys.unsetenv(c("ENPATH_RECORD", "ENPATH_PROFILE", "R_PROFILE_USER"))
    if (nzchar(own)) Sys.setenv(R_PROFILE_USER = own)
    profiles <- Filter(file.exists, if (nzchar(own)) own else c(".Rprofile", "~/.Rprofile"))
    if (length(profiles)) source(profiles[1])
})
