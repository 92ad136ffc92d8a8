for (file in Sys.glob(test_path("saved", "*", "*.rds"))) {
  test_that(paste(basename(dirname(file)), basename(file), "and its model open whole"), {
    saved <- readRDS(file)
    fit <- saved$fit
    new <- saved$new %||% USArrests[13:20, ]
    kernel <- if (identical(fit$kernel$name, "function")) fit$kernel
    loaded <- load_model(sub("rds$", "model", file), kernel)
    only_in_r <- c("kernel", "seed", "data", "settings", "columns", "model", "recipe", "units")
    shared <- setdiff(names(fit), only_in_r)
    expect_equal(loaded[shared], fit[shared], ignore_attr = TRUE)
    expect_equal(predict(fit, rev(as.data.frame(new)), type = "losses"), saved$losses)

    # A model file has no formula, nor names for the columns of curves.
    if (!is.null(fit$recipe$terms)) new <- model.frame(fit$recipe$terms, new)
    if (!is.null(fit$recipe$layout$value)) names(new) <- c("value", "t", "id")
    for (model in list(loaded, load_model(save_model(fit, tempfile()), kernel))) {
      expect_equal(predict(model, new, type = "losses"), saved$losses)
      expect_output(print(summary(model)), "cluster")
    }
    expect_output(print(summary(fit)), "cluster")
    if (!is_slim(fit)) {
      ones <- rep(1, length(fit$cluster))
      rows <- if (is.null(fit$recipe$terms)) fit$data else model.frame(fit$recipe$terms, fit$data)
      expect_equal(silhouette_widths(loaded, rows, weights = ones),
                   silhouette_widths(fit, weights = ones))
      again <- update(fit)
      expect_identical(again$settings$weights, fit$settings$weights)
      if (!is_mixture(fit)) expect_lte(again$objective, fit$objective * 1.001)
      expect_identical(stability(fit, n_fits = 2), stability(again, n_fits = 2))
      pdf(NULL)
      on.exit(dev.off())
      expect_silent(plot(fit))
    }
  })
}

test_that("the files of both formats are there to be opened", {
  expect_length(dir(test_path("saved", "0.1.0")), 8)
  expect_length(dir(test_path("saved", "format2")), 32)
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
