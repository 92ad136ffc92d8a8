# Runs the tests in the folder given on the installed package, for `make test-r`.
needed <- c("testthat", "jsonlite", "generics", "tibble")
# A test that needs one of these skips itself without it, which CI does not allow.
if (Sys.getenv("CI") == "true") {
  needed <- c(
    needed, "bit64", "data.table", "ggplot2", "haven", "kernlab", "Matrix", "mclust", "survival"
  )
}
absent <- needed[!vapply(needed, requireNamespace, NA, quietly = TRUE)]
if (length(absent) > 0) {
  message("SKIPPED: the R suite. To enable it, run install.packages(", deparse(absent), ") in R.")
  quit(status = as.integer(Sys.getenv("CI") == "true"))
}
testthat::test_dir(
  commandArgs(trailingOnly = TRUE),
  package = "geomexp", load_package = "installed", reporter = "check"
)
