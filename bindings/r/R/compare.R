#' Compare two partitions
#'
#' None of these depends on what the clusters are called. The outliers of a trimmed fit count as one
#' more cluster.
#'
#' @param a,b Fits, or vectors of labels of any type, for the same rows. They are paired by
#'   name where both have the same names, and otherwise by position.
#' @return One number:
#' * `adjusted_rand_index()`: 1 for the same partition, and about 0 by chance.
#' * `normalized_mutual_information()`: from 0 to 1, over the mean of the two entropies.
#' * `variation_of_information()`: a distance, in nats.
#' * `misclassification()`: the share of rows that differ under the best matching of clusters.
#' @examples
#' fit <- expectile_clust(iris[1:4], 3, seed = 1)
#' adjusted_rand_index(fit, iris$Species)
#' misclassification(fit, iris$Species)
#' @export
adjusted_rand_index <- function(a, b) .Call(C_adjusted_rand_index, label_pair(a, b))

#' @rdname adjusted_rand_index
#' @export
normalized_mutual_information <- function(a, b) {
  .Call(C_normalized_mutual_information, label_pair(a, b))
}

#' @rdname adjusted_rand_index
#' @export
variation_of_information <- function(a, b) .Call(C_variation_of_information, label_pair(a, b))

#' @rdname adjusted_rand_index
#' @export
misclassification <- function(a, b) .Call(C_misclassification, label_pair(a, b))

# As integers, in the order of `rows` where the labels have those names.
as_labels <- function(labels, what, rows = NULL, mark_outliers = FALSE) {
  labels <- labels_of(labels)
  if (is.null(labels) || !is.atomic(labels) || sum(dim(labels) > 1) > 1) {
    refuse(labels, what, "a fit or a vector of labels")
  }
  labels <- as_keys(labels)
  if (anyNA(labels)) abort("not_finite", "`", what, "` has NA in row ", which(is.na(labels))[1])
  codes <- match(labels, unique(labels))
  if (mark_outliers) codes[labels == outlier_label] <- -1L
  codes[order_by_name(row_names(labels), rows) %||% seq_along(labels)]
}

labels_of <- function(x) {
  if (is_fit(x)) own_labels(x) else if (inherits(x, "kmeans")) x$cluster else x
}

label_pair <- function(a, b) {
  pair <- list(a = as_labels(a, "a"), b = as_labels(b, "b", row_names(labels_of(a))))
  if (length(pair$a) != length(pair$b)) {
    abort("shape", "`a` has ", length(pair$a), " labels, but `b` has ", length(pair$b))
  }
  pair
}
