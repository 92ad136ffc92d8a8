# nolint start: object_name_linter. lintr cannot see generics in a package that is only suggested.

#' A fit as data frames
#'
#' Methods for the generics that the packages generics and broom export.
#'
#' @param x A fit from [expectile_clust()] or its siblings.
#' @param data The rows of the fit, with any other columns; by default the data that it keeps. Their
#'   order may differ if both have row names. Columns that the fit saw must have the same values, or
#'   those that they had before [scale()].
#' @param what Whether `tidy()` gives each cluster's centre, means or standard deviations. By
#'   default it is what `print()` shows: the centres, or the means of a mixture, whose centres are
#'   its modes.
#' @param newdata,new_data Other rows, to label in place of `data`.
#' @param ... For `augment()` with `newdata`, passed to [predict.geomexp_fit()].
#' @return Where a name below is taken by a column that was clustered, it gains a dot in front.
#' * `tidy()`: a row for each `cluster`, with its `size`, `weight` and `loss`. Then, unless the fit
#'   has a kernel, its centre; and its index in the columns `index_*`, or for k-means `withinss`.
#'   A mixture also has each `share`.
#' * `glance()`: one row for the fit; for a mixture with `logLik`, `df`, `BIC` and `ICL`.
#' * `augment()`: the data, with each row's `.cluster` (0 for an outlier) and `.loss`; for a mixture
#'   also its `.uncertainty` and `.log_density`. For curves it gives a row for each curve, or joins
#'   by id to a data frame that has the id column.
#' @examplesIf requireNamespace("generics", quietly = TRUE)
#' fit <- expectile_clust(iris[1:4], 3, seed = 1)
#' generics::tidy(fit)
#' generics::glance(fit)
#' head(generics::augment(fit, iris))
#' @method tidy geomexp_fit
#' @rawNamespace S3method(generics::tidy, geomexp_fit)
tidy.geomexp_fit <- function(x, ..., what = c("centers", "means", "sds")) {
  as_printed <- is_mixture(x) && missing(what)
  what <- if (as_printed) "means" else as_choice(what, "what", eval(formals()$what))
  clusters <- cluster_table(x)
  if (has_kernel(x) && what == "centers") {
    return(clusters)
  }
  columns <- make.unique(column_titles(x))
  centers <- stats::setNames(tidy_rows(x, what), columns)
  leans <- (as_printed || what == "centers") && (has_indices(x) || is_mixture(x))
  after <- c(
    if (leans) stats::setNames(as.data.frame(x$indices), paste0("index_", columns)),
    if (!is.null(x$withinss)) list(withinss = x$withinss)
  )
  list2DF(c(give_way(clusters, columns), centers, give_way(after, columns)))
}

# A column with named levels has no mean, so it shows the centre's level.
tidy_rows <- function(fit, what) {
  rows <- as.data.frame(unname(cluster_rows(fit, what)))
  if (is_mixed(fit) && what != "sds") {
    rows <- as_typed_frame(as.matrix(rows), list(types = time_types(fit)))
    named <- which(has_names(fit$types))
    if (!has_kernel(fit)) rows[named] <- fit$prototypes[named]
  }
  rows
}

cluster_rows <- function(fit, what) {
  if (has_kernel(fit) && what %in% c("centers", "indices")) {
    abort("unsupported", "the ", what, " of a kernel fit have no coordinates: ask for its means")
  }
  fit[[switch(what, means = "cluster_means", sds = "cluster_sds", what)]] %||%
    abort("unsupported", "this model has no ", what)
}

column_titles <- function(fit) {
  titles <- paste0("x", seq_len(fit$n_columns))
  named <- which(!is.na(fit$columns) & nzchar(fit$columns))
  replace(titles, named, fit$columns[named])
}

# A column of the data keeps its name, so one of ours that clashes gains a dot in front.
give_way <- function(ours, taken) {
  while (any(clashing <- names(ours) %in% taken)) {
    names(ours)[clashing] <- paste0(".", names(ours)[clashing])
  }
  ours
}

#' @rdname tidy.geomexp_fit
#' @method glance geomexp_fit
#' @rawNamespace S3method(generics::glance, geomexp_fit)
glance.geomexp_fit <- function(x, ...) {
  common <- data.frame(
    method = x$method, k = length(x$size), index_radius = x$index_radius, objective = x$objective,
    iter = x$iter, converged = x$converged, nobs = nobs(x), totss = x$totss %||% NA_real_,
    tot.withinss = x$tot.withinss %||% NA_real_, betweenss = x$betweenss %||% NA_real_
  )
  own <- c(
    logLik = "log_likelihood", df = "n_parameters", BIC = "bic", ICL = "icl",
    n_outliers = "n_outliers"
  )
  own <- own[own %in% names(x)]
  common[names(own)] <- x[own]
  common
}

#' @rdname tidy.geomexp_fit
#' @method augment geomexp_fit
#' @rawNamespace S3method(generics::augment, geomexp_fit)
augment.geomexp_fit <- function(x, data = NULL, newdata = NULL, ..., new_data = NULL) {
  newdata <- either_new_data(newdata, new_data, ...)
  if (is.null(newdata)) {
    position <- if (has_curves(x)) curves_in_fit(x, data) else positions_in_fit(x, data)
    added <- lapply(own_columns(x), `[`, position)
    data <- data %||% x$data
  } else {
    is_row <- is.null(dim(newdata)) && x$n_columns > 1
    data <- if (is_row) t(without_class(newdata)) else newdata
    added <- predicted_columns(x, data, ...)
    rows <- if (has_curves(x)) curve_rows(x, data)
    if (isTRUE(rows$long)) added <- lapply(added, `[`, rows$ids)
  }
  added$.cluster <- as_cluster(added$.cluster, x)
  added <- give_way(added, c(x$columns, x$recipe$variables, x$recipe$id))
  if (is_curves(data)) data <- curve_frame(data)
  if (!is.data.frame(data)) {
    data <- without_class(data)
    data <- as.data.frame(data)
  }
  for (name in names(added)) data[[name]] <- unname(added[[name]])
  data
}

# nolint end

own_columns <- function(fit) {
  c(
    list(.cluster = fit$cluster, .loss = fit$row_losses),
    if (is_mixture(fit)) list(.uncertainty = fit$uncertainty, .log_density = fit$row_log_densities)
  )
}

predicted_columns <- function(fit, data, ...) {
  predicted <- function(type) predict(fit, data, type = type, ...)
  c(
    list(.cluster = predicted("labels"), .loss = row_minima(predicted("losses"))),
    if (is_mixture(fit)) {
      uncertainty <- uncertainty_of(predicted("prob"))
      list(.uncertainty = uncertainty, .log_density = predicted("log_density"))
    }
  )
}
