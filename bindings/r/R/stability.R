#' How far clusters survive subsampling
#'
#' @param x A fit, whose method, options and weights are used again; or else the data.
#' @param data The rows of the fit; by default the data that it keeps.
#' @param method [expectile_clust()] or one of its siblings.
#' @param n_fits,fraction The number of subsamples, and the share of the rows in each.
#' @param seed A whole number; by default that of the fit, or one drawn from R's generator.
#' @param ... With data, passed to `method`.
#' @inheritParams expectile_clust
#' @return The mean adjusted Rand index, on their shared rows, between fits to the subsamples: 1 if
#'   they all agree.
#' @seealso [sweep_k()]
#' @examples
#' stability(expectile_clust(iris[1:4], 3, seed = 1))
#' stability(iris[1:4], 6, kmeans_clust, seed = 1)
#' @export
stability <- function(x, ...) UseMethod("stability")

#' @rdname stability
#' @export
stability.geomexp_fit <- function(x, data = NULL, n_fits = 10, fraction = 0.8, seed = x$seed,
                                  progress = interactive(), ...) {
  check_measure_dots(data, ...)
  check_settings(x)
  job <- list(settings = x$settings, seed = seed %||% draw_seed(), table = own_rows(x, data))
  resample(job, progress, n_fits, fraction, function(args) .Call(C_stability, args))
}

#' @rdname stability
#' @export
stability.default <- function(x, k, method = expectile_clust, ..., n_fits = 10, fraction = 0.8,
                              seed = NULL, progress = interactive()) {
  job <- job_of(match.fun(method), x, k, ..., seed = seed)
  resample(job, progress, n_fits, fraction, function(args) .Call(C_stability, args))
}

resample <- function(job, progress, n_fits, fraction, routine, ...) {
  n_fits <- as_whole(n_fits, "n_fits", min = 2)
  run_job(job, progress, routine, n_fits = n_fits, fraction = as_number(fraction, "fraction"), ...)
}
