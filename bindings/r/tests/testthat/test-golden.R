# cases.json is written by the NumPy oracle, and counts from 0.
skip_if_not_installed("jsonlite")
golden <- jsonlite::fromJSON(test_path("cases.json"), simplifyDataFrame = FALSE)

for (number in seq_along(golden$fits)) {
  case <- golden$fits[[number]]
  test_that(paste("golden case", number, case$method), {
    options <- case$options
    if (!is.null(options$kernel)) {
      options$kernel <- do.call(paste0(options$kernel$name, "_kernel"), options$kernel[-1])
    }
    args <- c(list(golden$x, 3, init_rows = golden$init_rows + 1), options)
    expected <- case$expected
    warning <- if (isFALSE(expected$converged)) "did not converge" else NA
    expect_warning(fit <- do.call(paste0(case$method, "_clust"), args), warning)

    # Under the linear kernel many weights on the rows give one vector.
    is_linear <- identical(case$options$kernel$name, "linear")
    vectors <- function(weights) unname(if (is_linear) weights %*% golden$x else weights)
    expect_identical(fit$cluster, expected$labels + 1L)
    expect_equal(vectors(fit$centers), vectors(expected$centers), tolerance = 1e-8)
    expect_equal(fit$objective, expected$objective, tolerance = 1e-8)
    if (!is.null(expected$indices)) {
      expect_equal(vectors(fit$indices), vectors(expected$indices), tolerance = 1e-8)
      expect_identical(fit$iter, expected$n_iter)
      expect_identical(fit$converged, expected$converged)
    }
  })
}

test_that("the Matern kernel matches 50-digit values", {
  values <- apply(golden$matern, 1, function(row) kernel_matrix(matern_kernel(row[1]), 0, row[2]))
  expect_lt(max(abs(values - golden$matern[, 3])), 1e-10)
})
