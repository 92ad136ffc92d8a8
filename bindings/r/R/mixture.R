#' Cluster with a mixture of skewed, heavy-tailed densities
#'
#' Each cluster has a share, a centre, a scatter matrix and an index, and all have Student's tails.
#' So clusters may be elliptical, unequal and lopsided. The fit does not depend on the units of the
#' columns, and can choose the number of clusters. It also chooses its form, as `print()` says.
#' It takes a data frame as it comes, with factors, text, dates and missing values.
#'
#' @inheritParams expectile_clust
#' @param k The number of clusters; a range such as `1:9` to choose it from; or a matrix of centres
#'   to start from.
#' @param ... Options by name: see below. The methods do not use it.
#'
#' @section Options:
#' | Name | Meaning | Default |
#' | --- | --- | --- |
#' | `scatter` | `"full"`, `"diagonal"`, `"shared"`, `"spherical"`, `"shared_diagonal"` | chosen |
#' | `columns` | `"auto"` finds categories, and sets noise aside; or `"all"` | `"auto"` |
#' | `tails` | `"student"` or `"gaussian"` | `"student"` |
#' | `tail_degrees` | Student's degrees of freedom | fitted |
#' | `lean` | `FALSE` keeps every index at 0 | `TRUE` |
#' | `shrinkage` | How far the scatters are drawn to a common shape; 0 is not at all | 1 |
#' | `criterion` | What chooses `k`: `"balanced"`, `"bic"` or `"icl"` | `"balanced"` |
#'
#' `scale`, `missing`, `column_types`, `n_components`, the geometries, `init_centers`, `effort`,
#' `n_init`, `max_iter`, `tol`, `rtol`, `n_threads` and `max_memory` mean what they do for
#' [expectile_clust()], but `missing` is `"allow"` by default. With `lean = FALSE`,
#' `tails = "gaussian"` and `shrinkage = 0` this is a Gaussian mixture.
#'
#' @return A fit as from [expectile_clust()]. Its `objective` is the mean negative log density, and
#'   its `indices` are in each cluster's whitened coordinates. It also has:
#' * `shares`, `tail_degrees` (`Inf` for Gaussian tails), and `scatters`, where `scatters[j, , ]` is
#'   cluster j's. That is in the units of `x`, unless the fit took components or powers, or has a
#'   geometry.
#' * `scatter_form`: the place of its `scatter` in the list above, from 0. `n_dimensions`: how many
#'   the clusters have; for a wide table, a few directions.
#' * `telling_columns`, `category_columns`, `bent_columns`: whether each column parts the clusters,
#'   is read as a category, and has its skew straightened.
#' * `log_likelihood`, `n_parameters`, `bic` and `icl`. As for [stats::BIC()], lower is better.
#' * `uncertainty`: for each row, 1 less its largest probability.
#' * `row_log_densities`: lowest for outliers.
#' * `k_profile`: a data frame with a row for each `k` tried. The lowest `criterion` wins.
#'
#' `simulate()` gives a data frame of `nsim` rows, whose attribute `cluster` has their labels. For a
#' fit of curves, the columns are their values on the grid of [evaluate_curves()].
#' @seealso [predict.geomexp_fit()] for probabilities and densities, [plot.geomexp_fit()]
#' @examples
#' fit <- mixture_clust(faithful, 1:4, seed = 1)
#' fit
#' BIC(fit)
#' predict(fit, data.frame(eruptions = 3, waiting = 66), type = "prob")
#' simulate(fit, 3, seed = 1)
#' plot(fit, type = "density")
#' @export
mixture_clust <- function(x, k = 1:9, ..., weights = NULL, init_rows = NULL, seed = NULL,
                          progress = interactive(), ranks = NULL, keep_data = TRUE, data = NULL,
                          id = NULL) {
  fit_clusters(x, data, id, seed, progress, ranks, keep_data, list(
    k = if (!missing(k) || is.null(list(...)[["centers"]])) k, expectile = FALSE, mixture = TRUE,
    init_rows = init_rows, options = list(...),
    weights = find_weights(substitute(weights), weights, parent.frame(), data, x)
  ))
}

name_mixture_results <- function(fit) {
  if (!is.null(fit$k_profile)) {
    columns <- c("k", "log_likelihood", "bic", "icl", "criterion")
    fit$k_profile <- stats::setNames(as.data.frame(fit$k_profile), columns)
  }
  if (is.null(fit[["components"]]) && length(fit$telling_columns) == length(fit$columns)) {
    flags <- c("telling_columns", "category_columns", "bent_columns")
    fit[flags] <- lapply(fit[flags], stats::setNames, fit$columns)
    if (ncol(fit$scatters) == length(fit$columns)) dimnames(fit$scatters)[2:3] <- list(fit$columns)
  }
  fit
}

chose_k <- function(fit) NROW(fit[["k_profile"]]) > 1

check_mixture <- function(fit, what) {
  if (!is_mixture(fit)) abort("unsupported", "only a fit from mixture_clust() has ", what)
}

predict_probabilities <- function(fit, table, ...) {
  check_mixture(fit, "probabilities")
  predict_values(fit, table, "probabilities", seq_along(fit$size), ...)
}

predict_log_density <- function(fit, table, ...) {
  check_mixture(fit, "a density")
  stats::setNames(c(predict_values(fit, table, "log_density", ...)), table$rows)
}

uncertainty_of <- function(probabilities) row_minima(1 - probabilities)

#' @rdname mixture_clust
#' @param object A fit from `mixture_clust()`.
#' @importFrom stats logLik
#' @export
logLik.geomexp_fit <- function(object, ...) {
  check_mixture(object, "a likelihood")
  refuse_stray_data(list(...), "for new rows, sum predict(type = \"log_density\")")
  structure(
    object$log_likelihood, df = object$n_parameters, nobs = object$n_observations, class = "logLik"
  )
}

#' @rdname mixture_clust
#' @param nsim The number of rows to draw.
#' @importFrom stats simulate
#' @export
simulate.geomexp_fit <- function(object, nsim = 1, seed = NULL, ...) {
  chkDots(...)
  seed <- if (is.null(seed)) draw_seed() else as_whole(seed, "seed")
  draws <- draw_rows(object, as_whole(nsim, "nsim", min = 1, max = .Machine$integer.max), seed)
  rows <- draws$rows
  if (has_curves(object) && !has_features(object)) {
    rows <- curve_values(object, rows, derivative = 0)
    if (!is.matrix(rows)) rows <- as.matrix(as.data.frame(rows))
  }
  structure(as_typed_frame(rows, object), cluster = draws$labels, seed = seed)
}

draw_rows <- function(fit, n, seed) {
  check_mixture(fit, "a density to draw from")
  draws <- .Call(C_draw, model_args(fit, n = n, seed = seed))
  colnames(draws$rows) <- fit$columns
  draws
}
