# One split, as whole numbers counted as we count them, and then the stream's next draw.
function(name, data, seed, kind, ...) suppressWarnings({
    on.exit(RNGkind(sample.kind = "Rejection"))
    icuSetCollate(locale = "en_US")
    on.exit(icuSetCollate(locale = "default"), add = TRUE)
    data$y[is.na(data$y)] <- NA # NumPy has only NaN, which R would make a level
    data$row <- seq_len(nrow(data)) - 1L
    options <- list(...)
    set.seed(seed, sample.kind = kind)
    result <- if (name == "sample_split") {
        caTools::sample.split(data$y, options$split_ratio)
    } else {
        made <- do.call(getExportedValue("rsample", name), c(list(data), options))
        if (name == "initial_split") {
            c(rsample::training(made)$row, rsample::testing(made)$row)
        } else {
            repeats <- split(made$splits, if ("id2" %in% names(made)) made$id else 1)
            unlist(lapply(repeats, function(folds) {
                labels <- integer(nrow(data))
                for (k in seq_along(folds)) labels[-folds[[k]]$in_id] <- k
                labels
            }), use.names = FALSE)
        }
    }
    c(as.integer(result), sample.int(1e6, 1))
})
