library(geomexp)

if (requireNamespace("testthat", quietly = TRUE)) {
  library(testthat)
  test_check("geomexp")
} else {
  message("SKIPPED: the tests need testthat.")
}
