#' Cluster by the method that suits the data
#'
#' Fits the [mixture][mixture_clust]. Unless its clusters leave no doubt, or factors help to part
#' them, graphs of neighbours then meet it, each with its own view of the columns, and the partition
#' that agrees best with the others wins. So it finds rings and chains as well as overlapping
#' ellipsoids. On many rows the graphs compete on a sample.
#'
#' With [series_features()], `k` is chosen as the number of groups that gaps or valleys part.
#'
#' A sparse matrix is met through two components for each cluster. From 128 columns that is by
#' cosine, and for counts after TF-IDF, unless `scale`, `metric` or a geometry is set.
#'
#' @inheritParams mixture_clust
#' @param k The number of clusters, or a range to choose it from. With 1 in the range, data of one
#'   population get one cluster.
#' @param ... Options by name, as for [mixture_clust()].
#' @return An ordinary fit of the winner: a mixture, or kernel k-means on neighbours. `print()` says
#'   why it won. Its `candidates` has a row for each: its `k`, its mean `agreement` (adjusted Rand
#'   index) with the others, its `leak` (the share of near neighbours that lie in another cluster),
#'   and whether it was `chosen`. `NA` marks what was not needed.
#' @seealso [describe_clusters()], [evidence()], [typicality()]
#' @examples
#' fit <- auto_clust(iris[1:4], 3, seed = 1)
#' fit
#' fit$candidates
#'
#' angle <- seq(0, 2 * pi, length.out = 400)
#' plot(auto_clust(c(1, 3) * cbind(cos(angle), sin(angle)), 2, seed = 1))
#' @export
auto_clust <- function(x, k = 1:10, ..., weights = NULL, seed = NULL, progress = interactive(),
                       ranks = NULL, keep_data = TRUE, data = NULL, id = NULL) {
  k <- k %||% eval(formals()$k)
  fit_clusters(x, data, id, seed, progress, ranks, keep_data, list(
    k = k, expectile = FALSE, mixture = TRUE, auto = TRUE,
    options = list(...),
    weights = find_weights(substitute(weights), weights, parent.frame(), data, x)
  ))
}

candidate_table <- function(fit, names) {
  scores <- unname(replace(fit$candidates, is.na(fit$candidates), NA))
  data.frame(
    candidate = names, k = as.integer(scores[, 2]), agreement = scores[, 3], leak = scores[, 4],
    chosen = scores[, 5] == 1
  )
}
