#' Fit again with some arguments changed
#'
#' Whatever is not given keeps the value that it had, the seed included. A new `k` or a new start
#' drops the old start, and `NULL` restores an option's default.
#'
#' @param object A fit from [expectile_clust()] or its siblings.
#' @param formula.,x A formula in which `.` stands for the present columns, or other data.
#' @param ... Arguments of the function that made the fit.
#' @param data Other data.
#' @param weights Other weights, or `NULL` for none. Otherwise, with other data, weights from a
#'   column are read again, and the rest follow their rows by name, or else by position.
#' @return A new fit.
#' @seealso [update_model()], to add rows to a fit.
#' @examples
#' fit <- kmeans_clust(~ Sepal.Length + Petal.Length, data = iris, k = 2)
#' update(fit, k = 3)$size
#' update(fit, ~ . + log(Petal.Width))$centers
#' @importFrom stats update
#' @export
update.geomexp_fit <- function(object, formula. = NULL, # nolint: object_name_linter. R names it.
                               ..., x = NULL, data = NULL, weights) {
  if (!is.null(formula.) && !is.null(x)) refuse_both("formula.", "x")
  check_settings(object)
  changes <- list(...)
  if (any(c("newdata", "new_data") %in% names(changes))) {
    abort("argument", "update() fits afresh, on `data`. To add a batch of rows, use update_model()")
  }
  args <- fit_arguments(object)
  args <- args[!names(args) %in% c(names(changes), superseded_by(names(changes)))]
  source <- updated_source(object, formula. %||% x, data)
  rows <- source$data %||% source$x
  if (!missing(weights)) {
    args$weights <- find_weights(substitute(weights), weights, parent.frame(), source$data)
  } else if (!is.null(args$weights)) {
    args$weights <- carried_weights(object, rows)
  }
  method <- if (isTRUE(object$settings[["auto"]])) "auto" else object$method
  do.call(paste0(method, "_clust"), c(source, changes, args), quote = TRUE)
}

carried_weights <- function(fit, data) {
  weighting <- fit$settings$weighting
  if (!is.null(weighting)) {
    return(weigh_rows(weighting, as_frame(data, "data")))
  }
  weights <- fit$settings$weights
  names(weights) <- names(fit$cluster) %||% seq_along(weights)
  rows <- ids_of(data, fit$recipe$id) %||% row_names(data)
  if (!is.null(rows) && !is.null(names(fit$cluster)) && !setequal(rows, names(weights))) {
    abort("argument", "the fit's weights belong to other rows: give `weights`, or NULL for none")
  }
  weights
}

check_settings <- function(fit) {
  if (is.null(fit$settings)) abort("unsupported", "this model has no options to fit again with")
}

fit_arguments <- function(fit) {
  settings <- fit$settings
  options <- lapply(settings$options, function(option) {
    if (is.list(option$value)) table_matrix(option$value) else option$value
  })
  named <- c(settings[c("k", "kernel", "weights", "init_rows")], rules_in(settings))
  others <- list(
    seed = fit$seed, id = fit$recipe$id, column_types = fit$recipe$column_types,
    keep_data = !is.null(fit$data)
  )
  Filter(Negate(is.null), c(named, options, others))
}

superseded_by <- function(changed) {
  start <- c("init_centers", "init_indices", "init_rows")
  radius <- c("index_radius", "index_radius_rule")
  geometry <- c("geometry_weights", "geometry_gram")
  ties <- c("tie_break", "tie_function")
  empties <- c("empty_cluster", "empty_cluster_function")
  c(
    kmeans_spellings[intersect(changed, names(kmeans_spellings))],
    if (any(c("k", "centers") %in% changed)) c("k", "k_min", "criterion", start),
    if (any(c("init", "init_centers", "init_rows") %in% changed)) start,
    if (any(radius %in% changed)) radius,
    if (any(geometry %in% changed)) geometry,
    if (any(ties %in% changed)) ties,
    if (any(empties %in% changed)) empties,
    if ("algorithm" %in% changed) "n_refine"
  )
}

updated_source <- function(fit, x, data) {
  formula <- if (!is.null(fit$recipe$terms)) stats::formula(fit$recipe$terms)
  if (is_formula(x)) {
    formula <- if (is.null(formula)) x else extend_formula(formula, x)
  } else if (!is.null(x)) {
    if (!is.null(data)) abort("argument", "give the data in `x` or in `data`, not both")
    data <- x
  }
  if (is.null(data)) {
    if (!is.null(own_rows(fit, NULL)$position)) refuse_other_rows(NULL, "their order differs")
    data <- fit$data
  }
  if (is.null(formula)) list(x = data) else list(x = formula, data = data)
}
