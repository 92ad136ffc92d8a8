# From what the user passes to a table. A fit keeps the recipe, to read later data in the same way.

read_input <- function(x, data, id, holes, column_types = NULL) {
  if (is_formula(x) && is.null(data)) {
    abort("argument", "a formula needs its data by name, as in `data = d`")
  }
  if (!is_formula(x) && !is.null(data)) abort("argument", "`data` is only for a formula in `x`")
  if (is_curves(x)) {
    if (!is.null(id)) abort("argument", "for curves, give `id` to smooth_curves()")
    if (!is.null(column_types)) abort("argument", "curves have no `column_types`")
    recipe <- list(layout = x$layout)
    return(list(table = matrix_table(x$coefficients), recipe = recipe, smoother = x$smoother))
  }
  what <- if (is_formula(x)) "data" else "x"
  if (!is.null(id)) require_columns(data %||% x, as_string(id, "id"), what)
  recipe <- if (is_formula(x)) learn_formula(x, as_frame(data, what), id) else list(id = id)
  table <- read_rows(list(recipe = recipe), data %||% x, what, like = NULL, holes = holes)
  recipe$column_types <- column_types
  list(table = overrule_types(table, column_types), recipe = recipe)
}

read_rows <- function(fit, data, what, like = fit, holes = allows_missing(fit)) {
  if (has_curves(fit)) {
    return(curve_table(fit, data, what))
  }
  recipe <- fit$recipe
  ids <- ids_of(data, recipe$id)
  if (is.null(recipe$terms) || has_terms_ready(like, data)) {
    skip <- if (is.null(like)) recipe$id
    return(as_table(data, what, like, ids, skip, holes, typed = TRUE, sparse = TRUE))
  }
  data <- as_frame(data, what)
  frame <- apply_formula(recipe, data, what)
  row.names(frame) <- row_names(data)
  as_table(frame, what, like, ids, holes = holes, typed = TRUE)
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
    if (is_sparse(data)) data <- data[, id, drop = FALSE]
    id_text(if (is.data.frame(data)) data[[id]] else without_class(data)[, id])
  }
}

# as.character() would write 100000 as "1e+05".
id_text <- function(ids) {
  ids <- as_keys(ids)
  text <- if (is.double(ids) && !is.object(ids)) sprintf("%.16g", ids) else as.character(ids)
  replace(text, is.na(ids), NA)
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
