#' Kernels
#'
#' For [kernel_kmeans_clust()], [kernel_expectile_clust()] and [kernel_matrix()]. Where a geometry
#' is given, it defines the distances and inner products below.
#'
#' * `neighbors_kernel()`: from a graph of each row's nearest neighbours. It finds rings, spirals
#'   and chains without tuning, so try it first.
#' * `linear_kernel()`: \eqn{\langle x, y \rangle}{<x, y>}.
#' * `rbf_kernel()`: \eqn{\exp(-\gamma \|x - y\|^2)}{exp(-gamma |x - y|^2)}.
#' * `polynomial_kernel()`: `gamma` times the inner product plus `coef0`, to the power `degree`.
#' * `matern_kernel()`: \eqn{2^{1 - \nu} z^\nu K_\nu(z) / \Gamma(\nu)}{2^(1 - nu) z^nu K_nu(z) /
#'   Gamma(nu)}, where \eqn{z} is `sqrt(2 * nu) / lengthscale` times the distance.
#' * `precomputed_kernel()`: the data are the matrix of kernel values.
#' * `function_kernel()`: your own.
#'
#' kernlab's kernels are taken wherever these are. `vanilladot`, `rbfdot`, `laplacedot` and
#' `polydot` become the built-in ones; kernlab evaluates the others.
#'
#' A fit with `neighbors_kernel()` has the graph's lowest `eigenvalues`, where a jump after the j-th
#' suggests j clusters; its number of connected pieces, `n_pieces`; and `n_anchors`, the rows that
#' it is built on, which `n_landmarks` caps. Its centres are in the eigenvectors' coordinates.
#'
#' A fit with an RBF or Matern kernel has `kernel_reach`, the share of the kernel's values above
#' 0.001, and `kernel_degenerate`: whether that is too few for the clusters to mean much.
#'
#' @param n_neighbors The number of neighbours, or `NULL` for the library's default.
#' @param gamma A positive number. For `rbf_kernel()` also `"median"`, which is
#'   `1 / (2 * median_distance(x)^2)`: the default suits only distances near 1. For
#'   `polynomial_kernel()` also `"auto"`, which is 1 over the number of columns.
#' @param degree A positive whole number.
#' @param coef0 A number.
#' @param nu The smoothness: any positive number, or `Inf`.
#' @param lengthscale A positive number, or `"median"` for `median_distance(x)`.
#' @param fun A function of two matrices without names that returns the kernel values between their
#'   rows, as a `nrow(x)` by `nrow(y)` matrix. With a geometry, it sees the rows after a linear map
#'   that makes the geometry Euclidean.
#' @param pairwise Whether `fun` instead takes two single rows and returns one number. This is
#'   much slower.
#' @return A list of class `geomexp_kernel`.
#' @examples
#' angle <- seq(0, 2 * pi, length.out = 300)
#' rings <- c(1, 3) * cbind(cos(angle), sin(angle))
#' plot(kernel_kmeans_clust(rings, 2, neighbors_kernel()))
#'
#' x <- scale(faithful)
#' kernel_kmeans_clust(x, 2, matern_kernel(nu = 2.5, lengthscale = "median"))
#' kernel_kmeans_clust(x, 2, function_kernel(function(x, y) (tcrossprod(x, y) + 1)^2))
#' kernel_kmeans_clust(kernel_matrix(rbf_kernel(0.5), x), 2, precomputed_kernel())
#' @name kernels
NULL

#' @rdname kernels
#' @export
neighbors_kernel <- function(n_neighbors = NULL) {
  if (!is.null(n_neighbors)) n_neighbors <- as_whole(n_neighbors, "n_neighbors", min = 1)
  new_kernel("neighbors", n_neighbors = n_neighbors)
}

#' @rdname kernels
#' @export
linear_kernel <- function() new_kernel("linear")

#' @rdname kernels
#' @export
rbf_kernel <- function(gamma = 1) new_kernel("rbf", gamma = as_bandwidth(gamma, "gamma"))

#' @rdname kernels
#' @export
polynomial_kernel <- function(degree = 3, coef0 = 1, gamma = 1) {
  if (!identical(gamma, "auto") && !(is_number(gamma) && gamma > 0)) {
    refuse(gamma, "gamma", "a positive number or \"auto\"")
  }
  new_kernel(
    "polynomial",
    degree = as_whole(degree, "degree", min = 1, max = .Machine$integer.max),
    coef0 = as_number(coef0, "coef0"), gamma = if (gamma != 1) without_class(gamma)
  )
}

#' @rdname kernels
#' @export
matern_kernel <- function(nu = 1.5, lengthscale = 1) {
  new_kernel(
    "matern",
    nu = as_number(nu, "nu"), lengthscale = as_bandwidth(lengthscale, "lengthscale")
  )
}

#' @rdname kernels
#' @export
precomputed_kernel <- function() new_kernel("precomputed")

#' @rdname kernels
#' @export
function_kernel <- function(fun, pairwise = FALSE) {
  check_function(fun, "fun")
  new_kernel("function", fun = fun, pairwise = as_flag(pairwise, "pairwise"))
}

new_kernel <- function(name, ...) {
  kernel <- structure(list(name = name, ...), class = "geomexp_kernel")
  .Call(C_check_kernel, list(kernel = kernel))
  kernel
}

as_bandwidth <- function(value, what) {
  if (is_string(value) && value == "median") {
    return("median")
  }
  if (!is_number(value)) refuse(value, what, "one number or \"median\"")
  as_number(value, what)
}

as_kernel <- function(kernel) {
  if (inherits(kernel, "geomexp_kernel")) {
    return(kernel)
  }
  if (is_kernlab(kernel)) {
    return(from_kernlab(kernel))
  }
  if (!is.function(kernel)) refuse(kernel, "kernel", "a kernel such as rbf_kernel(), or a function")
  if (is_own(kernel)) {
    abort("argument", "`kernel` is a constructor: call it, as in rbf_kernel()")
  }
  if (is_kernlab_constructor(kernel)) {
    abort("argument", "`kernel` is a constructor: call it, as in rbfdot(sigma = 1)")
  }
  function_kernel(kernel)
}

#' @export
format.geomexp_kernel <- function(x, ...) {
  parameters <- Filter(Negate(is.null), x[setdiff(names(x), c("name", "fun"))])
  values <- vapply(parameters, deparse, "")
  paste0(x$name, "_kernel(", toString(paste(names(values), values, sep = " = ")), ")")
}

#' @export
print.geomexp_kernel <- function(x, ...) {
  writeLines(format(x))
  invisible(x)
}

#' Kernel values and the median distance
#'
#' @param kernel A [kernel][kernels], or a function to pass to [function_kernel()]. A `"median"`
#'   bandwidth is taken from `x`.
#' @param x,y Numeric matrices, vectors or data frames. By default `y` is `x`.
#' @param geometry_weights,geometry_gram At most one: a weight for each column, or the Gram matrix
#'   of a basis.
#' @return `kernel_matrix()` returns the `nrow(x)` by `nrow(y)` matrix of values, and
#'   `median_distance()` the median of the distances between rows that differ (beyond 1024 rows,
#'   in a fixed random draw of that many).
#' @examples
#' kernel_matrix(rbf_kernel("median"), USArrests[1:3, ])
#' median_distance(USArrests)
#' @export
kernel_matrix <- function(kernel, x, y = NULL, geometry_weights = NULL, geometry_gram = NULL) {
  kernel <- kernel_callback(as_kernel(kernel))
  x <- as_table(x)
  if (!is.null(y)) y <- as_table(y, "y", x)
  geometry <- as_geometry(geometry_weights, geometry_gram, x)
  values <- .Call(C_kernel_matrix, c(list(kernel = kernel, x = x, y = y), geometry))
  rownames(values) <- x$rows
  colnames(values) <- (y %||% x)$rows
  values
}

#' @rdname kernel_matrix
#' @export
median_distance <- function(x, geometry_weights = NULL, geometry_gram = NULL) {
  x <- as_table(x)
  .Call(C_median_distance, c(list(x = x), as_geometry(geometry_weights, geometry_gram, x)))
}
