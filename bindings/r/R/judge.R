#' Judge the shape of clusters
#'
#' Given a fit, distances are those of its geometry or kernel. Given data and labels, they are
#' Euclidean.
#'
#' @param x A fit from [expectile_clust()] or its siblings; or else a numeric matrix, vector or data
#'   frame.
#' @param fit A fit.
#' @param data The rows that were clustered; by default the data that the fit keeps.
#' @param labels A label of any type for each row, or another fit.
#' @param n_threads Threads to use; 0 is all.
#' @param ... Not used.
#' @inheritParams expectile_clust
#' @return
#' * `silhouette_widths()`: the width of each row, from -1 to 1; a higher mean is better. The time
#'   grows with the square of the number of rows, but the memory does not.
#' * `davies_bouldin()`: the Davies-Bouldin index; lower is better.
#' * `tail_ratios()`: for each cluster, the largest distance from the centre over the median one.
#' @seealso [stability()], [adjusted_rand_index()]
#' @examples
#' fit <- expectile_clust(iris[1:4], 3, seed = 1)
#' mean(silhouette_widths(fit))
#' mean(silhouette_widths(iris[1:4], iris$Species))
#' davies_bouldin(fit)
#' tail_ratios(fit)
#' @export
silhouette_widths <- function(x, ...) UseMethod("silhouette_widths")

#' @rdname silhouette_widths
#' @export
silhouette_widths.geomexp_fit <- function(x, data = NULL, labels = x$cluster, n_threads = 0,
                                          progress = interactive(), ...) {
  chkDots(...)
  silhouette_of(judged_args(x, data %||% kept_data(x, "data"), labels), n_threads, progress)
}

#' @rdname silhouette_widths
#' @export
silhouette_widths.default <- function(x, labels, n_threads = 0, progress = interactive(), ...) {
  chkDots(...)
  silhouette_of(judged_args(NULL, x, labels), n_threads, progress)
}

silhouette_of <- function(args, n_threads, progress) {
  args$n_threads <- as_whole(n_threads, "n_threads", min = 0)
  widths <- with_progress(progress, function(report) {
    .Call(C_silhouette, c(args, list(progress = report)))
  })
  stats::setNames(widths, args$x$rows)
}

#' @rdname silhouette_widths
#' @export
davies_bouldin <- function(x, ...) UseMethod("davies_bouldin")

#' @rdname silhouette_widths
#' @export
davies_bouldin.geomexp_fit <- function(x, data = NULL, labels = x$cluster, ...) {
  chkDots(...)
  .Call(C_davies_bouldin, judged_args(x, data %||% kept_data(x, "data"), labels))
}

#' @rdname silhouette_widths
#' @export
davies_bouldin.default <- function(x, labels, ...) {
  chkDots(...)
  .Call(C_davies_bouldin, judged_args(NULL, x, labels))
}

judged_args <- function(fit, data, labels) {
  what <- if (is.null(fit)) "x" else "data"
  table <- as_table(data, what, fit)
  labels <- as_labels(labels, "labels")
  check_same_rows(table$n, labels, what)
  model_args(fit, x = table, labels = labels)
}

#' @rdname silhouette_widths
#' @export
tail_ratios <- function(fit, data = NULL) {
  check_fit(fit)
  .Call(C_tail_ratios, model_args(fit, x = fit_table(fit, data)))
}
