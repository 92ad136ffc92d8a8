for (file in Sys.glob(test_path("saved", "*", "*.rds"))) {
  test_that(paste(basename(dirname(file)), basename(file), "and its model open whole"), {
    saved <- readRDS(file)
    loaded <- load_model(sub("rds$", "model", file))
    shared <- setdiff(names(saved$fit), c("kernel", "seed", "data", "settings", "columns", "model"))
    expect_equal(loaded[shared], saved$fit[shared], ignore_attr = TRUE)
    for (fit in list(saved$fit, loaded)) {
      expect_equal(predict(fit, USArrests[13:20, ], type = "losses"), saved$losses)
      expect_equal(silhouette_widths(fit, USArrests[1:12, ], weights = rep(1, 12)),
                   silhouette_widths(saved$fit, weights = rep(1, 12)))
      expect_output(print(summary(fit)), "Objective")
    }

    fit <- saved$fit
    expect_lte(update(fit)$objective, fit$objective * 1.001)
    expect_identical(stability(fit, n_fits = 2), stability(update(fit), n_fits = 2))
    pdf(NULL)
    on.exit(dev.off())
    expect_silent(plot(fit))
    again <- load_model(save_model(fit, tempfile()))
    expect_equal(predict(again, USArrests[13:20, 4:1], type = "losses"), saved$losses)
  })
}

test_that("the first release's files are there to be opened", {
  expect_length(dir(test_path("saved", "0.1.0")), 8)
})

test_that("a saved model matches columns by name", {
  x <- setNames(iris[1:4], c("gr\u00f6\u00dfe", "%s", "a b", iconv("\u00e9", "UTF-8", "latin1")))
  fit <- expectile_clust(x, 3, seed = 1)
  loaded <- load_model(save_model(fit, tempfile()))
  expect_identical(loaded$centers, fit$centers)
  expect_identical(predict(loaded, x[4:1]), fit$cluster)
  expect_identical(predict(loaded, unname(flowers)), fit$cluster)
  expect_refusal(predict(loaded, x[-2]), "shape", "no column \"%s\"")
  expect_null(load_model(save_model(kmeans_clust(corners, 2), tempfile()))$columns)
})

test_that("a result that R has never heard of appears under its name, in R's shape", {
  result <- function(values, type, axes, ...) {
    list(values = values, type = type, axes = axes, shape = c(...))
  }
  table <- as_table(cbind(a = c(p = 0, q = 1, r = 9), b = 0, c = 1))
  model <- .Call(C_load_model, model_args(kmeans_clust(table$values, 2)))
  model$results$grid <- result(1:6 / 2, 1L, "kd", 2, 3)
  model$results$nearest <- result(c(1, 0, -1), 4L, "n", 3)
  model$results$odd <- result(1, 3L, "")
  fit <- new_fit(model, NULL, table)
  expect_identical(fit$grid, rbind(`1` = c(a = 0.5, b = 1, c = 1.5), `2` = c(2, 2.5, 3)))
  expect_identical(fit$nearest, c(p = 2L, q = 1L, r = 0L))
  expect_true(fit$odd)
})
