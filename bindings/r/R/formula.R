# Code that is evaluated among the columns of data: a formula's terms, and `weights`. What is
# learned here lets later data be read in the same way.

is_formula <- function(x) inherits(x, "formula")

# As all.vars(), but for the `w` of `d$w`, which is no variable.
variables_in <- function(code) {
  if (!is.call(code)) {
    return(all.vars(code))
  }
  parts <- as.list(code)[-1]
  if (is.name(code[[1]]) && as.character(code[[1]]) %in% c("$", "@")) parts <- parts[1]
  unique(as.character(unlist(lapply(parts, variables_in))))
}

has_value_per_row <- function(name, data, outer) NROW(get0(name, outer)) == max(nrow(data), 2)

# The `variables` that data must have, and in `outside` all else that the code names.
learn_variables <- function(code, data, outer, variables = NULL) {
  variables <- variables %||% Filter(function(name) {
    name %in% names(data) || is.null(get0(name, outer)) || has_value_per_row(name, data, outer)
  }, variables_in(code))
  require_columns(data, variables, "data")
  columns <- as.list(data)[variables]
  coded <- Filter(function(column) inherits(column, coded_classes), columns)
  list(
    variables = variables, units = vapply(columns, unit_of, ""),
    codings = lapply(coded, function(column) unname(column[0])),
    outside = own_environment(code, outer, variables)
  )
}

# Only the constants and local functions that the code names, as they are now. Its own environment
# may hold the data, which a slim model must not save, and may change before predict().
own_environment <- function(code, outer, variables) {
  top <- topenv(outer)
  values <- mget(setdiff(variables_in(code), variables), outer, "any", list(NULL), inherits = TRUE)
  names <- setdiff(all.names(code), variables)
  functions <- mget(names, outer, "function", list(NULL), inherits = TRUE)
  is_local <- function(name) !identical(functions[[name]], get0(name, top, mode = "function"))
  constants <- Filter(function(value) !is.null(value) && !is.function(value), values)
  list2env(constants, parent = list2env(functions[Filter(is_local, names)], parent = top))
}

read_variables <- function(learned, data, what, variables = learned$variables) {
  require_columns(data, variables, what)
  given <- vapply(as.list(data)[variables], unit_of, "")
  check_units(given, learned$units[variables], variables, what)
  frame <- plain_frame(data)[variables]
  for (name in intersect(names(learned$codings), variables)) {
    frame[[name]] <- recode(frame[[name]], learned$codings[[name]], name)
  }
  frame
}

# For these, what as.numeric() gives depends on the class, the unit or the levels.
coded_classes <- c("Date", "POSIXt", "difftime", "factor")

recode <- function(column, coding, name) {
  if (is.factor(coding)) {
    levels <- union(levels(coding), levels(as.factor(column)))
    factor(column, levels, ordered = is.ordered(coding), exclude = NULL)
  } else if (inherits(coding, "difftime") && inherits(column, "difftime")) {
    as.difftime(as.double(column, units = units(coding)), units = units(coding))
  } else if (!is.null(clock_of(column)) && !inherits(column, class(coding)[1])) {
    on_clock(as_times(column, name), clock_of(coding))
  } else {
    column
  }
}

learn_formula <- function(formula, data, id) {
  terms <- stats::terms(formula, data = plain_frame(data)[setdiff(names(data), id)])
  labels <- attr(terms, "term.labels")
  if (attr(terms, "response") != 0 || !is.null(attr(terms, "offset")) || length(labels) == 0) {
    abort("argument", "the formula must list columns on its right alone, as in ~ a + log(b)")
  }
  if (any(attr(terms, "order") > 1)) {
    abort("argument", "the formula has an interaction: for a product, write I(a * b)")
  }
  # Written afresh, so that new data need no column that was only subtracted.
  fresh <- stats::reformulate(labels)
  recipe <- c(list(id = id), learn_variables(fresh, data, environment(formula)))
  recipe$terms <- `environment<-`(fresh, recipe$outside)
  recipe$terms <- attr(apply_formula(recipe, data, "data"), "terms")
  recipe
}

apply_formula <- function(recipe, data, what) {
  stats::model.frame(recipe$terms, read_variables(recipe, data, what), na.action = stats::na.pass)
}

# The old terms keep their constants and functions, and the new ones find theirs.
extend_formula <- function(old, new) {
  kept <- environment(old)
  unless_named <- function(values) values[setdiff(names(values), all.names(new))]
  functions <- list2env(unless_named(as.list(parent.env(kept))), parent = environment(new))
  if (length(new) == 3 && identical(new[[2]], quote(.))) new <- new[-2]
  formula <- stats::update.formula(old, new)
  environment(formula) <- list2env(unless_named(as.list(kept)), parent = functions)
  formula
}

# As in lm(), the `code` of the weights sees the columns of `data`, and then the environment of the
# formula; failing that, the caller's. `value` is the argument itself, so it is evaluated only where
# none of this applies. Weights that other data can supply too carry their `weighting`.
find_weights <- function(code, value, caller, data, formula = NULL) {
  if (is.null(data) || is_curves(data) || !is.language(code)) {
    return(value)
  }
  columns <- intersect(variables_in(code), colnames(data) %||% names(data))
  others <- setdiff(variables_in(code), columns)
  outer <- if (is_formula(formula)) environment(formula) else caller
  if (length(columns) == 0) {
    return(if (only_first_sees(others, outer, caller)) eval(code, outer) else value)
  }
  if (only_first_sees(others, caller, outer)) outer <- caller
  data <- as_frame(data, "data")
  weights <- weigh_rows(c(list(code = code), learn_variables(code, data, outer, columns)), data)
  if (any(vapply(others, has_value_per_row, NA, data, outer))) attr(weights, "weighting") <- NULL
  weights
}

only_first_sees <- function(names, first, second) {
  is_value <- function(name, outer) exists(name, outer) && !is.function(get(name, outer))
  all(vapply(names, is_value, NA, first)) && !all(vapply(names, is_value, NA, second))
}

weigh_rows <- function(weighting, data) {
  # Fits in format 2 kept the bare code.
  if (is.language(weighting)) {
    weighting <- list(code = weighting, variables = all.vars(weighting), outside = globalenv())
  }
  weights <- eval(weighting$code, read_variables(weighting, data, "data"), weighting$outside)
  if (!is.null(weights)) structure(weights, weighting = weighting)
}
