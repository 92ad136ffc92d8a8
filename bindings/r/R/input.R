# From what the user passes to a table. A fit keeps the recipe, to read later data in the same way.

is_formula <- function(x) inherits(x, "formula")

read_input <- function(x, data, id, holes) {
  if (is_formula(x) && is.null(data)) {
    abort("argument", "a formula needs its data by name, as in `data = d`")
  }
  if (!is_formula(x) && !is.null(data)) abort("argument", "`data` is only for a formula in `x`")
  if (is_curves(x)) {
    if (!is.null(id)) abort("argument", "for curves, give `id` to smooth_curves()")
    recipe <- list(layout = x$layout)
    return(list(table = matrix_table(x$coefficients), recipe = recipe, smoother = x$smoother))
  }
  what <- if (is_formula(x)) "data" else "x"
  if (!is.null(id)) require_columns(data %||% x, as_string(id, "id"), what)
  recipe <- if (is_formula(x)) learn_formula(x, as_frame(data, what), id) else list(id = id)
  table <- read_rows(list(recipe = recipe), data %||% x, what, like = NULL, holes = holes)
  list(table = table, recipe = recipe)
}

read_rows <- function(fit, data, what, like = fit, holes = allows_missing(fit)) {
  if (has_curves(fit)) {
    return(curve_table(fit, data, what))
  }
  recipe <- fit$recipe
  ids <- ids_of(data, recipe$id)
  if (is.null(recipe$terms) || has_terms_ready(like, data)) {
    return(as_table(data, what, like, ids, skip = if (is.null(like)) recipe$id, holes = holes))
  }
  data <- as_frame(data, what)
  frame <- apply_formula(recipe, data, what)
  row.names(frame) <- row_names(data)
  as_table(frame, what, like, ids, holes = holes)
}

# Such as the fit's own centres, whose columns are called "log(b)".
has_terms_ready <- function(fit, data) {
  !is.null(fit) && all(fit$columns %in% colnames(data)) &&
    !all(fit$recipe$variables %in% colnames(data))
}

require_columns <- function(data, wanted, what) {
  absent <- setdiff(wanted, colnames(data))
  if (length(absent) > 0) abort("shape", "`", what, "` has no column ", quoted(absent))
}

ids_of <- function(data, id) {
  if (!is.null(id) && id %in% colnames(data)) {
    id_text(if (is.data.frame(data)) data[[id]] else without_class(data)[, id])
  }
}

# as.character() would write 100000 as "1e+05".
id_text <- function(ids) {
  ids <- as_keys(ids)
  if (is.double(ids) && !is.object(ids)) sprintf("%.16g", ids) else as.character(ids)
}

as_frame <- function(data, what) {
  if (is.data.frame(data)) {
    return(data)
  }
  data <- without_class(data)
  if (is.atomic(data) && is.null(dim(data)) && !is.null(data)) data <- t(data)
  if (!is.matrix(data) && (!is.list(data) || is.object(data))) refuse(data, what, "a data frame")
  as.data.frame(data, optional = !is.matrix(data))
}

plain_frame <- function(data) {
  rows <- .row_names_info(data, 0L)
  structure(lapply(data, without_class), class = "data.frame", row.names = rows)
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
  formula <- stats::reformulate(labels, env = environment(formula))
  variables <- Filter(function(name) {
    outside <- get0(name, environment(formula))
    name %in% names(data) || is.null(outside) || NROW(outside) == max(nrow(data), 2)
  }, all.vars(formula))
  environment(formula) <- own_environment(formula, variables)
  recipe <- list(id = id, terms = formula, variables = variables)
  recipe$terms <- attr(apply_formula(recipe, data, "data"), "terms")
  c(recipe, list(units = vapply(as.list(data)[variables], unit_of, "")))
}

# Only the constants and local functions that the formula names, as they are now. Its own
# environment may hold the data, which a slim model must not save, and may change before predict().
own_environment <- function(formula, variables) {
  outer <- environment(formula)
  top <- topenv(outer)
  names <- setdiff(all.names(formula), variables)
  values <- mget(names, outer, ifnotfound = list(NULL), inherits = TRUE)
  functions <- mget(names, outer, mode = "function", ifnotfound = list(NULL), inherits = TRUE)
  is_local <- function(name) !identical(functions[[name]], get0(name, top, mode = "function"))
  constants <- Filter(function(value) !is.null(value) && !is.function(value), values)
  constants <- constants[names(constants) %in% all.vars(formula)]
  list2env(constants, parent = list2env(functions[Filter(is_local, names)], parent = top))
}

apply_formula <- function(recipe, data, what) {
  variables <- recipe$variables
  require_columns(data, variables, what)
  check_units(vapply(as.list(data)[variables], unit_of, ""), recipe$units, variables, what)
  stats::model.frame(recipe$terms, plain_frame(data)[variables], na.action = stats::na.pass)
}

# As in lm(), `w` or `1 / sd` is first looked for among the columns of `data`; NULL if it is not
# there. The result carries the expression, so that update() can apply it to other data.
weights_column <- function(expression, data) {
  wanted <- all.vars(expression)
  if (is.list(data) && length(wanted) > 0 && all(wanted %in% names(data))) {
    weights <- eval(expression, lapply(as.list(data)[wanted], without_class), globalenv())
    structure(weights, weighting = expression)
  }
}

# For a function that has just fitted `x`, the `data` argument of its next step.
unkept_data <- function(fit, x, ...) if (is.null(fit$data)) list(...)[["data"]] %||% x
