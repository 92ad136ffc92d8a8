#' Labels, losses and probabilities for new rows
#'
#' @param object A fit from [expectile_clust()] or its siblings.
#' @param newdata,new_data A matrix or data frame; by default the data of the fit. Where both have
#'   column names they are matched by name, and other columns are ignored. A vector is one row,
#'   unless the fit has one column. With [precomputed_kernel()], the kernel values between the new
#'   rows and the rows of the fit. For a fit of [smooth_curves()] or [series_features()], raw
#'   series in any of their forms, or
#'   smoothed ones.
#' @param grid For a matrix of raw curves, the time of each column; by default the fit's own grid.
#' @param n_threads The most threads to use; 0 is all.
#' @param type `"labels"` for the cluster of each row, or `"losses"` for its loss in every cluster
#'   (the squared distance, for the k-means methods). For a [mixture][mixture_clust], also
#'   `"prob"` for the probability of every cluster, and `"density"` or `"log_density"`.
#'   `"coordinates"` gives the rows as the fit sees them, before any kernel: after `scale`, the
#'   geometry and `n_components`. For curves with `n_components`, these are functional scores.
#' @param diagonal With [precomputed_kernel()], the kernel value of each new row with itself.
#'   Labels from kernel k-means or from landmarks do not need it.
#' @param method `"centers"` for the centre of each row's cluster, or `"classes"` for its number.
#'   A kernel fit has only the latter.
#' @param ... Not used. Data under any other name are an error.
#' @return
#' * `predict()`: a vector, or a matrix with a row for each row of the data. Labels count from 1,
#'   and an outlier's is 0.
#' * `predict_top()`: the matrices `labels` and `losses`, with each row's cheapest cluster first.
#' * `model_score()`: one number, where higher is better. For a mixture, the mean log density.
#'   Otherwise minus the objective on these rows, scaled so that it compares across index radii.
#' * `fitted()`, `residuals()`: each row's centre, and the row less that; `NA` for an outlier.
#' * `nobs()`: the number of rows. A mixture's weights count rows, so there it is their sum.
#' @examples
#' fit <- expectile_clust(iris[1:4], 3, seed = 1)
#' predict(fit, iris[c(1, 51, 101), 5:1])
#' predict(fit, iris[c(1, 51, 101), ], type = "losses")
#' predict_top(fit, iris[c(1, 51, 101), ], m = 2)
#' head(fitted(fit))
#' @importFrom stats predict
#' @export
predict.geomexp_fit <- function(object, newdata = NULL,
                                type = c("labels", "losses", "prob", "density", "log_density",
                                         "coordinates"),
                                diagonal = NULL, ..., new_data = NULL, grid = NULL, n_threads = 0) {
  type <- as_choice(type, "type", eval(formals()$type))
  newdata <- either_new_data(newdata, new_data, ...)
  chkDots(...)
  if (is.null(newdata) && is.null(grid) && type == "labels") {
    return(own_labels(object))
  }
  new <- new_rows(object, newdata, diagonal, grid, n_threads)
  predictor <- switch(type,
    labels = predict_labels, losses = predict_losses, prob = predict_probabilities,
    density = , log_density = predict_log_density, coordinates = predict_coordinates
  )
  values <- predictor(object, new$x, diagonal = new$diagonal, n_threads = new$n_threads)
  if (type == "density") exp(values) else values
}

#' @rdname predict.geomexp_fit
#' @param m How many of each row's cheapest clusters to give.
#' @export
predict_top <- function(object, newdata = NULL, m = 2, diagonal = NULL, grid = NULL,
                        n_threads = 0) {
  check_fit(object, "object")
  m <- as_whole(m, "m", min = 1, max = length(object$size))
  new <- new_rows(object, newdata, diagonal, grid, n_threads)
  top <- .Call(C_predict_top, c(model_args(object, m = m), new))
  lapply(top, matrix, ncol = m, byrow = TRUE, dimnames = list(new$x$rows, NULL))
}

#' @rdname predict.geomexp_fit
#' @param weights A weight for each row; for the data of the fit, by default its own.
#' @export
model_score <- function(object, newdata = NULL, weights = NULL, diagonal = NULL, grid = NULL,
                        n_threads = 0) {
  check_fit(object, "object")
  new <- new_rows(object, newdata, diagonal, grid, n_threads)
  weights <- weights %||% if (is.null(newdata)) object$settings$weights
  if (!is.null(weights)) weights <- as_row_values(weights, "weights", new$x)
  .Call(C_score, c(model_args(object, weights = weights), new))
}

new_rows <- function(fit, newdata, diagonal = NULL, grid = NULL, n_threads = 0) {
  check_unedited(fit)
  if (has_curves(fit) && !is.null(newdata)) {
    table <- curve_table(fit, newdata, "newdata", grid, n_threads)
  } else if (!is.null(grid)) {
    abort("argument", "`grid` is for a matrix of new curves, given to a fit of smooth_curves()")
  } else if (is.null(newdata)) {
    table <- own_rows(fit, NULL, "newdata")
    if (is_precomputed(fit)) diagonal <- diag(table_matrix(table))
  } else {
    table <- read_rows(fit, newdata, "newdata")
  }
  if (!is.null(diagonal)) diagonal <- as_row_values(diagonal, "diagonal", table)
  list(x = table, diagonal = diagonal, n_threads = as_thread_count(n_threads))
}

either_new_data <- function(newdata, new_data, ...) {
  if (!is.null(newdata) && !is.null(new_data)) {
    abort("argument", "give `newdata` or `new_data`, not both")
  }
  newdata <- newdata %||% new_data
  if (is.null(newdata)) refuse_stray_data(list(...), "new rows go in `newdata`")
  newdata
}

predict_labels <- function(fit, table, ...) {
  stats::setNames(.Call(C_predict_labels, model_args(fit, x = table, ...)), table$rows)
}

# The library's values of this `name`, in a row for each of the table's.
predict_values <- function(fit, table, name, columns = NULL, ...) {
  values <- .Call(C_predict_values, model_args(fit, x = table, name = name, ...))
  rownames(values) <- table$rows
  `colnames<-`(values, columns)
}

predict_losses <- function(fit, table, ...) {
  predict_values(fit, table, "losses", seq_along(fit$size), ...)
}

predict_coordinates <- function(fit, table, ...) predict_values(fit, table, "transform", ...)

row_minima <- function(values) {
  least <- values[cbind(seq_len(nrow(values)), max.col(-values, "first"))]
  stats::setNames(least, rownames(values))
}

is_precomputed <- function(fit) identical(fit$kernel$name, "precomputed")

#' @rdname predict.geomexp_fit
#' @importFrom stats fitted
#' @export
fitted.geomexp_fit <- function(object, method = c("centers", "classes"), ...) {
  refuse_stray_data(list(...), "for new rows, use predict()")
  chkDots(...)
  method <- if (missing(method) && has_kernel(object)) "classes" else match.arg(method)
  if (method == "classes") {
    return(own_labels(object))
  }
  if (has_kernel(object)) abort("unsupported", "the centres of a kernel fit have no coordinates")
  centers <- object$centers[without_outliers(own_labels(object)), , drop = FALSE]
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
  residuals <- table_matrix(table) - unname(fitted(object, "centers"))
  residuals[, which(has_names(object[["types"]]))] <- NA
  as_given(residuals, table)
}

#' @rdname predict.geomexp_fit
#' @importFrom stats nobs
#' @export
nobs.geomexp_fit <- function(object, ...) object[["n_observations"]] %||% count_rows(object)
