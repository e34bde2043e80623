# One small object of every type, in every form that R writes.
# `Rscript tests/rds/forms.R tests/rds/fixtures` writes them, one after another, as forms.bin.
make_object <- function() {
  shared <- new.env(parent = globalenv())
  shared$self <- shared
  shared$value <- 7
  delayedAssign("promised", 2 + 3, globalenv(), shared)
  delayedAssign("kept", 4 + 4, assign.env = shared)
  shared$kept
  inner <- function(a, ...) function(b = a) for (i in b) print(a ~ i + pi)
  environment(inner) <- globalenv()
  without_exponents <- local({ old <- options(scipen = 99); on.exit(options(old)); as.character(c(1e5, 1e-7)) })
  setClass("Box", representation(content = "numeric"))
  list(
    skipped = list(1i, sum, `if`, compiler::cmpfun(inner), quote(a[, 1]), new("externalptr"), 1:1e9,
                   as.environment("package:stats"), asNamespace("base"), asNamespace("stats"),
                   emptyenv(), expression(a), NULL, NULL, NULL, character(), alist(a = )),
    doubles = c(0.5, NA, NaN, Inf, -Inf, -1e-300),
    integers = c(1L, NA, -5L), logicals = c(TRUE, FALSE), bytes = as.raw(c(0, 171)),
    text = c("a b", "", NA, "NA", "tab\tquote\"\\\n", "gr\u00f6\u00dfe", iconv("\u00e9", "UTF-8", "latin1")),
    range = 3:6, falling = as.numeric(2:-1), sorted = sort(c(b = 2, a = 1)),
    spelt = as.character(c(0.3, 1 / 3, 1e5, NA)), spelt_whole = as.character(100000:100001),
    without_exponents = without_exponents,
    matrix = matrix(1:6 / 2, 2, dimnames = list(c("r", "s"), NULL)),
    factor = factor(c("v", NA, "u")), pairs = pairlist(a = 1, 2),
    formula = structure(y ~ f(x, k = 2), .Environment = NULL),
    box = new("Box", content = 9), shared = shared, again = shared
  )
}

if (length(folder <- commandArgs(trailingOnly = TRUE)) == 1) {
  file <- gzfile(file.path(folder, "forms.bin"), "wb")
  for (version in 3:2) for (form in list(list(), list(xdr = FALSE), list(ascii = TRUE), list(ascii = NA))) {
    object <- make_object()
    if (version == 2) object$skipped[[7]] <- NA # this version has no compact ranges
    writeBin(suppressWarnings(do.call(serialize, c(list(object, NULL, version = version), form), quote = TRUE)), file)
  }
  close(file)
}
