fit <- expectile_clust(USArrests, 4, seed = 1)

test_that("the top clusters are the lowest losses, in order", {
  losses <- predict(fit, type = "losses")
  top <- predict_top(fit, USArrests[4:1], 3, n_threads = 1)
  expect_identical(top$labels, t(apply(losses, 1, order))[, 1:3])
  expect_equal(top$losses, t(apply(unname(losses), 1, sort))[, 1:3], ignore_attr = TRUE)
  expect_identical(dim(predict_top(fit, USArrests[0, ])$labels), c(0L, 2L))
  expect_refusal(predict_top(fit, m = 5), "argument", "at most 4")
  expect_refusal(predict(fit, USArrests, n_threads = -1), "argument", "`n_threads`")

  gram <- kernel_expectile_clust(tcrossprod(flowers), 3, precomputed_kernel())
  expect_identical(predict_top(gram, m = 1)$labels[, 1], gram$cluster)
})

test_that("a slim model predicts the same, and holds nothing for each row", {
  slim <- slim_model(fit)
  expect_identical(predict(slim, USArrests[4:1], "losses"), predict(fit, type = "losses"))
  size_after <- function(n) {
    length(serialize(slim_model(kmeans_clust(waves(n), 3, weights = seq_len(n))), NULL))
  }
  expect_identical(size_after(10), size_after(1000))
  for (use in list(predict, fitted, plot, silhouette_widths, augment.geomexp_fit, stability)) {
    expect_refusal(use(slim), "unsupported", "slim")
  }
  expect_output(print(summary(slim)), "Slim")
})

test_that("given centres and indices are served with no fit", {
  theirs <- kmeans(USArrests, 3)
  model <- model_from_centers(theirs$centers)
  expect_identical(predict(model, USArrests[4:1]), theirs$cluster)
  expect_output(print(model), "3 clusters, from given centres")
  leaning <- model_from_centers(fit$centers, fit$indices[, 4:1])
  expect_equal(predict(leaning, USArrests, "losses"), predict(fit, type = "losses"))
  expect_refusal(model_from_centers(fit$centers, fit$indices[1:2, ]), "shape", "4 centres")
  expect_error(model_from_centers(1, 2), "norm", class = "geomexp_error")
})

test_that("a fit from another's centres and indices is converged at once", {
  again <- expectile_clust(USArrests, fit$centers, init_indices = fit$indices[, 4:1])
  expect_same_fit(again, fit, tolerance = 1e-3)
  expect_lte(again$iter, 2)
})

test_that("an update moves each centre to the mean of all the weight that it has seen", {
  first <- kmeans_clust(c(0, 2, 100, 102), centers = c(0, 100))
  batch <- c(p = 4, q = 110)
  updated <- update_model(first, batch, weights = c(1, 2))
  expect_equal(c(updated$centers), c(2, 105.5))
  expect_identical(updated$cluster, c(p = 1L, q = 2L))
  expect_equal(c(residuals(updated)), c(2, 4.5))
  expect_output(print(updated), "Rows seen: 6")
  expect_null(updated$betweenss)
  expect_equal(c(update_model(first, batch, forgetting = 0.5)$centers), c(2.5, 105.5))
  expect_equal(c(update_model(model_from_centers(0, weights = 3), 4)$centers), 1)

  expect_refusal(update_model(first, c(1, NA)), "not_finite")
  expect_error(update_model(first, batch, forgetting = 2), "forgetting", class = "geomexp_error")
  expect_error(update_model(first, batch, progress = function(done) stop("mine")), "mine")
  expect_refusal(update(first, newdata = batch), "argument", "update_model()")
  loaded <- load_model(save_model(first, tempfile()))
  expect_identical(update_model(loaded, batch, weights = c(1, 2))$model, updated$model)
})

test_that("batches are read as the fit's data were, by every kind of model", {
  odd <- iris[c(TRUE, FALSE), ]
  even <- iris[c(FALSE, TRUE), 5:1]
  formula <- ~ log(Petal.Length) + Petal.Width
  fits <- list(
    expectile_clust(formula, 3, data = odd, scale = TRUE), mixture_clust(formula, 3, data = odd),
    kernel_kmeans_clust(formula, 3, rbf_kernel(), data = odd, n_landmarks = 20)
  )
  for (fit in fits) {
    updated <- update_model(fit, even)
    expect_identical(predict(updated, even), updated$cluster)
    expect_gt(mean(updated$cluster == predict(fit, even)), 0.9)
    expect_identical(updated$n_rows_seen, 150L)
  }
})

test_that("a model that was used last is never taken for another", {
  low <- model_from_centers(c(0, 10))
  high <- model_from_centers(c(10, 0))
  expect_identical(c(predict(low, 1), predict(high, 1), predict(low, 1)), c(1L, 2L, 1L))
  low$model[20] <- !low$model[20]
  expect_refusal(predict(low, 1), "format")
  expect_refusal(predict(low, 1), "format")
  meddle <- function(done) predict(high, 1)
  expect_identical(silhouette_widths(fit, progress = meddle), silhouette_widths(fit))
})
