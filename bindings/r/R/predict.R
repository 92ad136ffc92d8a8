#' Labels and losses for new rows
#'
#' @param object A fit from [expectile_clust()] or its siblings.
#' @param newdata A matrix or data frame; by default the data of the fit. Where both have column
#'   names they are matched by name, and other columns are ignored. A vector is one row, unless the
#'   fit has one column. With [precomputed_kernel()], the kernel values between the new rows and
#'   the rows of the fit.
#' @param type `"labels"` for the cluster of each row, or `"losses"` for its loss in every cluster
#'   (the squared distance, for the k-means methods).
#' @param diagonal With [precomputed_kernel()], the kernel value of each new row with itself.
#'   Labels from kernel k-means or from landmarks do not need it.
#' @param method `"centers"` for the centre of each row's cluster, or `"classes"` for its number.
#'   A kernel fit has only the latter.
#' @param ... Not used.
#' @return An integer vector of labels from 1, or a matrix with a row for each row of the data.
#' @examples
#' fit <- expectile_clust(iris[1:4], 3, seed = 1)
#' predict(fit, iris[c(1, 51, 101), 5:1])
#' predict(fit, iris[c(1, 51, 101), ], type = "losses")
#' head(fitted(fit))
#' @importFrom stats predict
#' @export
predict.geomexp_fit <- function(object, newdata = NULL, type = c("labels", "losses"),
                                diagonal = NULL, ...) {
  type <- match.arg(type)
  chkDots(...)
  if (is.null(newdata) && type == "labels") {
    return(object$cluster)
  }
  table <- as_table(newdata %||% kept_data(object, "newdata"), "newdata", object)
  if (is.null(newdata) && is_precomputed(object)) diagonal <- diag(table_matrix(table))
  if (!is.null(diagonal)) diagonal <- as_numbers(diagonal, "diagonal", table$n)
  args <- model_args(object, x = table, diagonal = diagonal)

  if (type == "labels") {
    labels <- if (table$n > 0) .Call(C_predict_labels, args) else integer()
    return(stats::setNames(labels, table$rows))
  }
  losses <- if (table$n > 0) .Call(C_predict_losses, args) else matrix(0, 0, length(object$size))
  dimnames(losses) <- list(table$rows, seq_along(object$size))
  losses
}

is_precomputed <- function(fit) identical(fit$kernel$name, "precomputed")

#' @rdname predict.geomexp_fit
#' @importFrom stats fitted
#' @export
fitted.geomexp_fit <- function(object, method = c("centers", "classes"), ...) {
  chkDots(...)
  method <- if (missing(method) && has_kernel(object)) "classes" else match.arg(method)
  if (method == "classes") {
    return(object$cluster)
  }
  if (has_kernel(object)) abort("unsupported", "the centres of a kernel fit have no coordinates")
  centers <- object$centers[object$cluster, , drop = FALSE]
  rownames(centers) <- names(object$cluster) %||% rownames(centers)
  centers
}
