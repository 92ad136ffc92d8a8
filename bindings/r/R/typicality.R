#' How usual a row is
#'
#' A row is the stranger the higher its lowest loss is, or under [neighbors_kernel()] the farther it
#' lies from its neighbours. It is compared with ordinary rows that have the same holes.
#'
#' @param fit A fit from [auto_clust()] or its siblings.
#' @param newdata Rows, as for [predict()][predict.geomexp_fit]; by default the data of the fit.
#' @inheritParams predict.geomexp_fit
#' @return
#' * `typicality()`: for each row, the share of ordinary rows that would look stranger. On fresh
#'   rows from the population of the fit it is uniform, so about 5% fall below 0.05.
#' * `blame()`: a matrix of how much less strange each row would be with each of the fit's columns
#'   put right. A row's shares add up to 1, or are all 0.
#' @examples
#' fit <- auto_clust(iris[1:4], 3, seed = 1)
#' new <- iris[c(1, 1, 1), 1:4]
#' new$Petal.Width <- c(0.2, NA, 2)
#' typicality(fit, new)
#' round(blame(fit, new), 2)
#' @export
typicality <- function(fit, newdata = NULL, diagonal = NULL, grid = NULL, n_threads = 0) {
  check_fit(fit)
  new <- new_rows(fit, newdata, diagonal, grid, n_threads)
  shares <- predict_values(
    fit, new$x, "typicality", diagonal = new$diagonal, n_threads = new$n_threads
  )
  stats::setNames(c(shares), new$x$rows)
}

#' @rdname typicality
#' @export
blame <- function(fit, newdata = NULL, grid = NULL, n_threads = 0) {
  check_fit(fit)
  new <- new_rows(fit, newdata, NULL, grid, n_threads)
  predict_values(fit, new$x, "blame", fit$columns, n_threads = new$n_threads)
}
