#' K-means, geometric expectile clustering, their kernel forms, and mixtures
#'
#' Start with [mixture_clust()] or [expectile_clust()], or with the guides: `vignette("geomexp")`
#' and `vignette("curves", "geomexp")`.
#'
#' @section Errors:
#' Every error raised by the package has the class `geomexp_error`, and before it one of
#' `geomexp_error_argument`, `_shape`, `_not_finite`, `_option`, `_too_few_rows`, `_numeric`,
#' `_callback`, `_memory`, `_format`, `_unsupported` or `_panic`. An error in a function of yours
#' comes back unchanged. Rows, columns and clusters are counted from 1.
#'
#' @section Threads:
#' Work uses all cores unless `n_threads` says otherwise. The environment variable
#' `GEOMEXP_MAX_THREADS`, set before the package loads, caps what "all" means. Under CRAN's checks
#' it is 2.
#'
#' @references Geometric expectile clustering was published as the Python package at
#'   `github.com/lennmail/GeometricExpectileClustering`.
#' @useDynLib geomexp, .registration = TRUE, .fixes = "C_"
#' @keywords internal
"_PACKAGE"

#' The library behind the package
#'
#' @return A list: the library's `version`, and the `instruction_set` that it uses on this
#'   processor. One seed gives the same bits wherever both are the same.
#' @examples
#' geomexp_info()
#' @export
geomexp_info <- function() {
  .Call(C_library_info, list())
}

.onLoad <- function(libname, pkgname) { # nolint: object_name_linter. R names it.
  limited <- !tolower(Sys.getenv("_R_CHECK_LIMIT_CORES_")) %in% c("", "false")
  if (limited && !identical(Sys.getenv("GEOMEXP_MAX_THREADS"), "1")) {
    Sys.setenv(GEOMEXP_MAX_THREADS = 2)
  }
}

.onUnload <- function(libpath) .Call(C_forget_model, list()) # nolint: object_name_linter.
