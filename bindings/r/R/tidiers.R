# nolint start: object_name_linter. lintr cannot see generics in a package that is only suggested.

#' A fit as data frames
#'
#' Methods for the generics that the packages generics and broom export.
#'
#' @param x A fit from [expectile_clust()] or its siblings.
#' @param data The rows of the fit, with any other columns; by default the data that it keeps.
#' @param newdata Other rows, to label in place of `data`.
#' @param ... For `augment()` with `newdata`, passed to [predict.geomexp_fit()].
#' @return
#' * `tidy()`: a row for each cluster, with its `size`, `weight` and `loss`, then, unless the fit
#'   has a kernel, its centre, and for an expectile fit its index in the columns `index_*`.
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
  columns <- x$columns %||% paste0("x", seq_len(x$n_columns))
  values <- cbind(x$centers, if (has_indices(x)) x$indices)
  names <- c(names(clusters), columns, if (has_indices(x)) paste0("index_", columns))
  stats::setNames(cbind(clusters, unname(values)), make.unique(names))
}

#' @rdname tidy.geomexp_fit
#' @method glance geomexp_fit
#' @rawNamespace S3method(generics::glance, geomexp_fit)
glance.geomexp_fit <- function(x, ...) {
  data.frame(
    method = x$method, k = length(x$size), index_radius = x$index_radius, objective = x$objective,
    iter = x$iter, converged = x$converged, nobs = sum(x$size)
  )
}

#' @rdname tidy.geomexp_fit
#' @method augment geomexp_fit
#' @rawNamespace S3method(generics::augment, geomexp_fit)
augment.geomexp_fit <- function(x, data = NULL, newdata = NULL, ...) {
  if (is.null(newdata)) {
    data <- data %||% kept_data(x, "data")
    check_same_rows(NROW(data), x$cluster, "data")
    labels <- x$cluster
    losses <- x$row_losses
  } else {
    data <- if (is.null(dim(newdata)) && x$n_columns > 1) t(newdata) else newdata
    labels <- predict(x, data, ...)
    losses <- predict(x, data, type = "losses", ...)[cbind(seq_along(labels), labels)]
  }
  if (!is.data.frame(data)) data <- as.data.frame(data)
  data[[".cluster"]] <- factor(unname(labels), seq_along(x$size))
  data[[".loss"]] <- unname(losses)
  data
}

# nolint end
