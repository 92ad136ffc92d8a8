#' Labels and losses for new rows
#'
#' @param object A fit from [expectile_clust()] or its siblings.
#' @param newdata,new_data A matrix or data frame; by default the data of the fit. Where both have
#'   column names they are matched by name, and other columns are ignored. A vector is one row,
#'   unless the fit has one column. With [precomputed_kernel()], the kernel values between the new
#'   rows and the rows of the fit.
#' @param type `"labels"` for the cluster of each row, or `"losses"` for its loss in every cluster
#'   (the squared distance, for the k-means methods).
#' @param diagonal With [precomputed_kernel()], the kernel value of each new row with itself.
#'   Labels from kernel k-means or from landmarks do not need it.
#' @param method `"centers"` for the centre of each row's cluster, or `"classes"` for its number.
#'   A kernel fit has only the latter.
#' @param ... Not used. Data under any other name are an error.
#' @return An integer vector of labels from 1, or a matrix with a row for each row of the data.
#'   `residuals()` gives each row less its centre, and `nobs()` the number of rows.
#' @examples
#' fit <- expectile_clust(iris[1:4], 3, seed = 1)
#' predict(fit, iris[c(1, 51, 101), 5:1])
#' predict(fit, iris[c(1, 51, 101), ], type = "losses")
#' head(fitted(fit))
#' @importFrom stats predict
#' @export
predict.geomexp_fit <- function(object, newdata = NULL, type = c("labels", "losses"),
                                diagonal = NULL, ..., new_data = NULL) {
  type <- match.arg(type)
  newdata <- either_new_data(newdata, new_data, ...)
  chkDots(...)
  if (is.null(newdata) && type == "labels") {
    return(object$cluster)
  }
  if (is.null(newdata)) {
    table <- own_rows(object, NULL, "newdata")
    if (is_precomputed(object)) diagonal <- diag(table_matrix(table))
  } else {
    table <- read_rows(object, newdata, "newdata")
  }
  if (!is.null(diagonal)) diagonal <- as_row_values(diagonal, "diagonal", table)
  switch(type,
    labels = predict_labels(object, table, diagonal),
    losses = predict_losses(object, table, diagonal)
  )
}

either_new_data <- function(newdata, new_data, ...) {
  if (!is.null(newdata) && !is.null(new_data)) {
    abort("argument", "give `newdata` or `new_data`, not both")
  }
  newdata <- newdata %||% new_data
  if (is.null(newdata)) refuse_stray_data(list(...), "new rows go in `newdata`")
  newdata
}

predict_labels <- function(fit, table, diagonal = NULL) {
  labels <- .Call(C_predict_labels, model_args(fit, x = table, diagonal = diagonal))
  stats::setNames(labels, table$rows)
}

predict_losses <- function(fit, table, diagonal = NULL) {
  losses <- .Call(C_predict_losses, model_args(fit, x = table, diagonal = diagonal))
  dimnames(losses) <- list(table$rows, seq_along(fit$size))
  losses
}

row_minima <- function(values) values[cbind(seq_len(nrow(values)), max.col(-values, "first"))]

is_precomputed <- function(fit) identical(fit$kernel$name, "precomputed")

#' @rdname predict.geomexp_fit
#' @importFrom stats fitted
#' @export
fitted.geomexp_fit <- function(object, method = c("centers", "classes"), ...) {
  refuse_stray_data(list(...), "for new rows, use predict()")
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

#' @rdname predict.geomexp_fit
#' @param data The rows of the fit; by default the data that it keeps.
#' @importFrom stats residuals
#' @export
residuals.geomexp_fit <- function(object, data = NULL, ...) {
  check_measure_dots(data, ...)
  table <- own_rows(object, data)
  as_given(table_matrix(table) - unname(fitted(object, "centers")), table)
}

#' @rdname predict.geomexp_fit
#' @importFrom stats nobs
#' @export
nobs.geomexp_fit <- function(object, ...) sum(object$size)
