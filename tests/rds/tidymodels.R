# parsnip fits and workflows on a table of cars, with R's predictions for awkward new rows.
# `Rscript tests/rds/tidymodels.R tests/rds/fixtures` writes some of them as tidymodels.rds.
suppressMessages({ library(parsnip); library(workflows); library(recipes) })

# For the fixture: a stand-in for MASS::Cars93.
made_up_cars <- function(n = 93) {
  set.seed(1)
  pick <- function(...) factor(sample(c(...), n, TRUE))
  cars <- data.frame(
    Horsepower = sample(55:300, n, TRUE), Weight = sample(1700:4100, n), Length = runif(n),
    Type = pick("Large", "Small", "Sporty", "Van"), Passengers = sample(4:7, n, TRUE),
    Luggage.room = sample(c(6:22, NA), n, TRUE), Rear.seat.room = sample(c(38:70 / 2, NA), n, TRUE),
    AirBags = pick("Driver & Passenger", "Driver only", "None"), Origin = pick("USA", "non-USA"),
    DriveTrain = pick("4WD", "Front", "Rear"), Man.trans.avail = pick("Yes", "No")
  )
  effects <- scale(data.matrix(cars))
  cars$Price <- round(25 + rowSums(effects, na.rm = TRUE) + rnorm(n), 1)
  cars
}

make_tables <- function(source = MASS::Cars93) {
  cars <- with(source, data.frame(
    Price, Horsepower, Weight, Type, Luggage.room, Rear.seat.room, Passengers, constant = 1,
    `Air bags` = AirBags, Origin = as.character(Origin), drive = DriveTrain,
    size = cut(Length, 4, c("s", "m", "l", "xl"), ordered_result = TRUE),
    manual = Man.trans.avail == "Yes", gears = factor(1e5 * pmin(pmax(Passengers - 3, 1), 3)),
    check.names = FALSE
  ))
  gaps <- cars[seq(1, 93, 4), ]
  for (at in seq_along(gaps)) gaps[at, at] <- NA
  novel <- cars[seq(2, 93, 8), ]
  novel$Type <- replace(as.character(novel$Type), 1:2, "Truck")
  novel$Origin[2:3] <- "Mars"
  list(train = cars, gaps = gaps, novel = novel)
}

make_models <- function(cars) suppressWarnings({
  linear <- linear_reg(penalty = 0.05, mixture = 0.5) |> set_engine("glmnet", nlambda = 12)
  logistic <- logistic_reg(penalty = 0.02) |> set_engine("glmnet", nlambda = 12)
  multinomial <- multinom_reg(penalty = 0.02, mixture = 0.8) |> set_engine("glmnet", nlambda = 12)
  cars$kind <- factor(cars$Origin, c("USA", "non-USA"))
  plain <- Price ~ Horsepower + Type + Origin + size + manual + `Air bags` + gears
  rich <- Price ~ poly(Weight, 2) + log(Horsepower) * Origin + scale(Passengers) + I(Weight / 1000):Type
  steps <- function(outcome) {
    predictors <- c("Horsepower", "Weight", "Type", "Luggage.room", "Rear.seat.room", "constant",
                    "`Air bags`", "size", "gears", if (outcome != "kind") "Origin")
    recipe(reformulate(predictors, outcome), cars) |>
      step_impute_mean(Luggage.room) |> step_impute_median(Rear.seat.room, Weight) |>
      step_impute_mode(all_nominal_predictors(), -size) |> step_log(Horsepower, base = 10, offset = 1) |>
      step_dummy(all_nominal_predictors()) |> step_zv(all_predictors()) |>
      step_normalize(all_numeric_predictors())
  }
  few <- recipe(Price ~ Horsepower + Weight + Type + Origin + size, cars)
  dummies <- step_dummy(few, all_nominal_predictors())
  variables <- function(...) add_variables(workflow(), Price, c(...))
  blueprint <- function(...) hardhat::default_formula_blueprint(...)
  c(
    list(
      formula = fit(linear, plain, cars),
      rich = fit(linear, rich, cars),
      inline = fit(linear, Price ~ 0 + Weight + factor(Passengers) + offset(Horsepower), cars),
      xy = fit_xy(linear, cars[c("Weight", "Horsepower", "Passengers")], cars$Price),
      logistic = fit(logistic, kind ~ Price + Type + Weight, cars),
      probit = fit(set_engine(logistic, "glmnet", family = binomial("probit"), nlambda = 6),
                   kind ~ Price + Weight, cars),
      gamma = fit(set_engine(linear, "glmnet", family = Gamma("log"), nlambda = 6),
                  Price ~ Weight + Type, cars),
      multinomial = fit(multinomial, drive ~ Price + Weight + Origin, cars),
      tie = fit(set_args(logistic, penalty = 100), kind ~ Price + Weight, cars[order(cars$kind)[4:93], ]),
      empty = fit(set_args(linear, penalty = 100), Price ~ Horsepower + Weight, cars)
    ),
    lapply(list(
      w_formula = workflow(plain, linear),
      w_rich = workflow(rich, linear),
      w_inline = workflow(Price ~ Weight + factor(Origin), linear),
      w_one_hot = add_model(add_formula(workflow(), plain, blueprint = blueprint(indicators = "one_hot")), linear),
      w_variables = add_model(variables(Weight, Horsepower), linear),
      w_two_formulas = add_model(variables(Weight, Type, Origin), linear, formula = Price ~ log(Weight) * Origin + Type),
      w_formula_twice = add_model(add_formula(workflow(), Price ~ Weight + Type, blueprint = blueprint(indicators = "none")), linear, formula = Price ~ sqrt(Weight) + Type),
      w_recipe = workflow(steps("Price"), linear),
      w_logistic = workflow(steps("kind"), logistic),
      w_multinomial = workflow(steps("drive"), multinomial),
      w_dummies = workflow(dummies, linear),
      w_all_dummies = workflow(step_dummy(few, all_nominal_predictors(), one_hot = TRUE), linear),
      w_helmert = workflow(step_dummy(few, all_nominal_predictors(), contrasts = "contr.helmert"), linear),
      w_scaled = workflow(step_scale(step_center(dummies, Weight), Weight, Horsepower, factor = 2), linear),
      w_signed = workflow(step_log(step_normalize(dummies, Weight), Weight, signed = TRUE), linear),
      w_skipped = workflow(step_sqrt(dummies, Price, skip = TRUE), linear),
      w_recipe_and_formula = add_model(add_recipe(workflow(), step_log(few, Weight)), linear, formula = Price ~ Weight * Origin + Type),
      w_roles = workflow(step_normalize(update_role(dummies, Weight, Origin, new_role = "id"), Weight), linear),
      w_outcome = workflow(step_log(dummies, Price), linear),
      w_pca = workflow(step_pca(step_YeoJohnson(dummies, Weight), Weight, Horsepower), linear)
    ), fit, cars)
  )
})

# For each table and type of prediction, R's answer or its error.
answers <- function(model, tables) lapply(tables, function(table) {
  classifies <- extract_spec_parsnip(model)$mode == "classification"
  ask <- function(type, ...) tryCatch({
    said <- suppressWarnings(predict(model, table, type = type, ...))
    if (type == "class") as.character(said[[1]]) else unname(as.matrix(said))
  }, error = function(error) NULL)
  if (classifies) list(class = ask("class"), prob = ask("prob"))
  else list(numeric = ask("numeric"), other = ask("numeric", penalty = 0.7))
})

# Functions and environments hold the packages' code, which is not ours to keep.
without_code <- function(item) {
  if (is.function(item) || is.environment(item)) return(NA)
  if (isS4(item) || is.null(item) || is.symbol(item)) return(item)
  held <- attributes(item)
  held$.Environment <- NULL
  if (is.list(item)) {
    item <- lapply(unclass(item), without_code)
    item[intersect(names(item), c("method", "call", "fit_times", "template"))] <- list(NA)
  }
  attributes(item) <- held
  item
}

if (length(folder <- commandArgs(trailingOnly = TRUE)) == 1) {
  tables <- make_tables(made_up_cars())
  kept <- c("formula", "rich", "xy", "multinomial", "w_formula", "w_recipe", "w_logistic", "w_pca")
  models <- make_models(tables$train)[kept]
  saved <- list(tables = tables[-1], answers = lapply(models, answers, tables[-1]))
  models <- lapply(models, function(model) {
    if (inherits(model, "workflow")) model$pre$mold$predictors <- model$pre$actions <- NULL
    without_code(model)
  })
  saveRDS(c(saved, models), file.path(folder, "tidymodels.rds"), compress = "xz")
}
