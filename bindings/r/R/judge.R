#' Judge the shape of clusters
#'
#' Given a fit, distances are those of its geometry or kernel. Given data and labels, they are
#' Euclidean. The outliers of a trimmed fit are left out, and their widths are `NA`.
#'
#' @param x A fit from [expectile_clust()] or its siblings; or else a numeric matrix, vector or data
#'   frame.
#' @param fit A fit.
#' @param data The rows that were clustered; by default the data that the fit keeps. Their order
#'   may differ if both have row names. Any other change is an error, unless `labels` is given.
#' @param weights A weight for each row, which counts as that many copies of it; for the rows of a
#'   fit, by default its own. Average the widths with [weighted.mean()].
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
                                          progress = interactive(), ..., weights = NULL) {
  check_measure_dots(data, ...)
  judged <- judged_rows(x, data, if (!missing(labels)) labels, weights)
  silhouette_of(judged, n_threads, progress)
}

#' @rdname silhouette_widths
#' @export
silhouette_widths.default <- function(x, labels, n_threads = 0, progress = interactive(), ...,
                                      weights = NULL) {
  chkDots(...)
  table <- as_table(x, sparse = TRUE)
  silhouette_of(labelled_rows(NULL, table, "x", labels, weights), n_threads, progress)
}

silhouette_of <- function(judged, n_threads, progress) {
  judged$n_threads <- as_thread_count(n_threads)
  result <- with_progress(progress, function(report) {
    .Call(C_silhouette, c(judged, list(progress = report)))
  })
  widths <- stats::setNames(rep(NA_real_, judged$given$n), judged$given$rows)
  widths[judged$kept] <- replace(result, is.na(result), NA)
  as_given(widths, judged$given)
}

#' @rdname silhouette_widths
#' @export
davies_bouldin <- function(x, ...) UseMethod("davies_bouldin")

#' @rdname silhouette_widths
#' @export
davies_bouldin.geomexp_fit <- function(x, data = NULL, labels = x$cluster, ...) {
  check_measure_dots(data, ...)
  .Call(C_davies_bouldin, judged_rows(x, data, if (!missing(labels)) labels))
}

#' @rdname silhouette_widths
#' @export
davies_bouldin.default <- function(x, labels, ...) {
  chkDots(...)
  .Call(C_davies_bouldin, labelled_rows(NULL, as_table(x, sparse = TRUE), "x", labels))
}

#' @rdname silhouette_widths
#' @export
tail_ratios <- function(fit, data = NULL) {
  check_fit(fit)
  .Call(C_tail_ratios, model_args(fit, x = own_rows(fit, data), k = length(fit$size)))
}

check_measure_dots <- function(data, ...) {
  if (is.null(data)) refuse_stray_data(list(...), "the rows go in `data`")
  chkDots(..., which.call = -2)
}

# The fit's labels and weights belong to its own rows. With labels of their own, any rows will do.
judged_rows <- function(fit, data, labels = NULL, weights = NULL) {
  if (!is.null(data) && !is.null(labels)) {
    return(labelled_rows(fit, read_rows(fit, data, "data"), "data", labels, weights))
  }
  table <- own_rows(fit, data)
  if (!is.null(weights) && !is.null(table$position)) {
    given <- list(n = table$n, rows = as_given(table$rows, table))
    weights <- as_row_values(weights, "weights", given)[order(table$position)]
  }
  labelled_rows(fit, table, "data", labels %||% fit, weights %||% fit$settings$weights)
}

labelled_rows <- function(fit, table, what, labels, weights = NULL) {
  labels <- as_labels(labels, "labels", table$rows, trims(fit) || trims(labels))
  check_same_rows(table$n, labels, what)
  if (!is.null(weights)) weights <- as_row_values(weights, "weights", table)
  # Only with a model that has outliers does the library know their mark.
  kept <- if (isTRUE(fit[["n_outliers"]] > 0)) rep(TRUE, table$n) else labels > 0
  rows <- if (all(kept)) table else table_rows(table, kept)
  model_args(
    fit, x = rows, labels = labels[kept], weights = weights[kept], given = table, kept = kept
  )
}
