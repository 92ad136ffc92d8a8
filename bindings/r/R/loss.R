#' The geometric expectile loss
#'
#' With \eqn{t = x - c}, the loss is \eqn{\|t\| (\|t\| + \langle u, t \rangle) / 2}{|t| (|t| + <u,
#' t>) / 2}. In one dimension its mean is least at the expectile of level \eqn{(1 + u) / 2}.
#'
#' @param x A numeric matrix, vector or data frame. A vector is one row if `center` has several
#'   values.
#' @param center The centre \eqn{c}.
#' @param index The index \eqn{u}, of norm below 1.
#' @inheritParams kernel_matrix
#' @return The loss of each row.
#' @examples
#' expectile_loss(c(-2, 2), center = 0, index = 0.5)
#' @export
expectile_loss <- function(x, center, index, geometry_weights = NULL, geometry_gram = NULL) {
  is_row <- is.null(dim(x)) && is_plain(without_class(x)) && length(center) > 1
  x <- as_table(if (is_row) t(without_class(x)) else x)
  args <- list(x = x, center = as_row(center, "center", x), index = as_row(index, "index", x))
  losses <- .Call(C_expectile_loss, c(args, as_geometry(geometry_weights, geometry_gram, x)))
  stats::setNames(losses, x$rows)
}

#' Quadrature weights for curves on a grid
#'
#' The trapezoid rule. Given as `geometry_weights`, these make distances between curves integrals,
#' so that a part of the grid with more points does not count for more.
#'
#' @param grid The strictly rising positions of the columns.
#' @return A weight for each position.
#' @examples
#' heights <- do.call(rbind, split(Loblolly$height, Loblolly$Seed))
#' ages <- unique(Loblolly$age)
#' quadrature_weights(ages)
#' kmeans_clust(heights, 2, geometry_weights = quadrature_weights(ages))
#' @export
quadrature_weights <- function(grid) {
  .Call(C_quadrature_weights, list(grid = as_numbers(grid, "grid")))
}
