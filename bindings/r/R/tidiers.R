# nolint start: object_name_linter. lintr cannot see generics in a package that is only suggested.

#' A fit as data frames
#'
#' Methods for the generics that the packages generics and broom export.
#'
#' @param x A fit from [expectile_clust()] or its siblings.
#' @param data The rows of the fit, with any other columns; by default the data that it keeps. Their
#'   order may differ if both have row names. Columns that the fit saw must have the same values, or
#'   those that they had before [scale()].
#' @param newdata,new_data Other rows, to label in place of `data`.
#' @param ... For `augment()` with `newdata`, passed to [predict.geomexp_fit()].
#' @return Where a name below is taken by a column that was clustered, it gains a dot in front.
#' * `tidy()`: a row for each `cluster`, with its `size`, `weight` and `loss`. Then, unless the fit
#'   has a kernel, its centre; and its index in the columns `index_*`, or for k-means `withinss`.
#' * `glance()`: one row for the fit.
#' * `augment()`: the data, with each row's `.cluster` and `.loss`.
#' @examplesIf requireNamespace("generics", quietly = TRUE)
#' fit <- expectile_clust(iris[1:4], 3, seed = 1)
#' generics::tidy(fit)
#' generics::glance(fit)
#' head(generics::augment(fit, iris))
#' @method tidy geomexp_fit
#' @rawNamespace S3method(generics::tidy, geomexp_fit)
tidy.geomexp_fit <- function(x, ...) {
  clusters <- cluster_table(x)
  if (has_kernel(x)) {
    return(clusters)
  }
  columns <- make.unique(column_titles(x))
  centers <- stats::setNames(as.data.frame(unname(x$centers)), columns)
  after <- c(
    if (has_indices(x)) stats::setNames(as.data.frame(x$indices), paste0("index_", columns)),
    if (!is.null(x$withinss)) list(withinss = x$withinss)
  )
  list2DF(c(give_way(clusters, columns), centers, give_way(after, columns)))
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
  data.frame(
    method = x$method, k = length(x$size), index_radius = x$index_radius, objective = x$objective,
    iter = x$iter, converged = x$converged, nobs = nobs(x), totss = x$totss %||% NA_real_,
    tot.withinss = x$tot.withinss %||% NA_real_, betweenss = x$betweenss %||% NA_real_
  )
}

#' @rdname tidy.geomexp_fit
#' @method augment geomexp_fit
#' @rawNamespace S3method(generics::augment, geomexp_fit)
augment.geomexp_fit <- function(x, data = NULL, newdata = NULL, ..., new_data = NULL) {
  newdata <- either_new_data(newdata, new_data, ...)
  if (is.null(newdata)) {
    position <- positions_in_fit(x, data)
    data <- data %||% x$data
    labels <- x$cluster[position]
    losses <- x$row_losses[position]
  } else {
    data <- if (is.null(dim(newdata)) && x$n_columns > 1) t(without_class(newdata)) else newdata
    labels <- predict(x, data, ...)
    losses <- row_minima(predict(x, data, type = "losses", ...))
  }
  added <- list(.cluster = as_cluster(labels, x), .loss = unname(losses))
  added <- give_way(added, c(x$columns, x$recipe$variables, x$recipe$id))
  if (!is.data.frame(data)) {
    data <- without_class(data)
    data <- as.data.frame(data)
  }
  for (name in names(added)) data[[name]] <- added[[name]]
  data
}

# nolint end
