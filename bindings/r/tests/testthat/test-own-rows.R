line <- data.frame(v = c(0, 1, 10, 11), row.names = letters[1:4])
shuffled <- line[c(3, 1, 2, 4), , drop = FALSE]
widths <- c(a = 19 / 21, b = 17 / 19, c = 17 / 19, d = 19 / 21)

# Everything that pairs a fit's labels or weights with data.
pairings <- list(silhouette_widths, davies_bouldin, tail_ratios, stability, residuals)
if (requireNamespace("generics", quietly = TRUE)) pairings <- c(pairings, generics::augment)

test_that("named rows in another order are matched by name", {
  fits <- list(kmeans_clust(line, 2), kernel_kmeans_clust(line, 2, linear_kernel()))
  for (fit in fits) {
    expect_equal(silhouette_widths(fit, shuffled), widths[rownames(shuffled)])
    expect_equal(silhouette_widths(shuffled, fit), widths[rownames(shuffled)])
    expect_equal(davies_bouldin(fit, shuffled), 0.1)
    expect_equal(adjusted_rand_index(fit, kmeans_clust(shuffled, 2)), 1)
  }
  expect_equal(c(residuals(fits[[1]], shuffled)), c(-0.5, -0.5, 0.5, 0.5))
  expect_equal(
    silhouette_widths(fit, shuffled, weights = c(3, 1, 2, 4)),
    silhouette_widths(fit, weights = 1:4)[rownames(shuffled)]
  )
  expect_equal(c(kmeans_clust(line, 1, weights = c(d = 1, a = 0, b = 0, c = 0))$centers), 11)

  gram <- tcrossprod(as.matrix(line))
  fit <- kernel_kmeans_clust(gram, 2, precomputed_kernel())
  expect_equal(silhouette_widths(fit, gram[4:1, c(2, 1, 4, 3)]), rev(widths))
  expect_identical(scene_of(fit, shuffled), scene_of(fit, line))

  skip_if_not_installed("generics")
  notes <- data.frame(note = 1:4, row.names = rownames(shuffled))
  for (data in list(shuffled, notes)) {
    expect_equal(c(unclass(generics::augment(fits[[1]], data)$.cluster)),
                 unname(fits[[1]]$cluster[rownames(data)]), ignore_attr = TRUE)
  }
  rownames(notes)[2] <- "z"
  expect_refusal(generics::augment(fits[[1]], notes), "argument", "row names differ")
})

test_that("other rows are refused, with or without names, by any kind of fit", {
  others <- list(shuffled$v, replace(line, cbind(4, 1), 12), line + 100)
  fits <- list(
    kmeans_clust(line, 2), expectile_clust(line$v, 2, keep_data = FALSE),
    kernel_expectile_clust(line, 2, rbf_kernel(0.1), n_landmarks = 3)
  )
  for (fit in fits) {
    for (data in others) {
      for (pair in pairings) expect_refusal(pair(fit, data), "argument", "not what this fit saw")
    }
  }
  loaded <- load_model(save_model(fits[[1]], tempfile()))
  expect_refusal(silhouette_widths(loaded, shuffled), "argument", "not what this fit saw")
  expect_equal(davies_bouldin(fits[[1]], shuffled$v, labels = c(2, 1, 1, 2)), 0.1)
})

test_that("kept data that were changed in place are noticed", {
  skip_if_not_installed("data.table")
  data <- data.table::data.table(v = c(0, 10, 1, 11))
  fit <- kmeans_clust(data, 2)
  data.table::setorderv(data, "v")
  for (use in c(pairings, plot, update, function(fit) predict(fit, type = "losses"))) {
    expect_refusal(use(fit), "argument", "have changed")
  }
})

test_that("augment takes the table as it was before scale(), but only in its order", {
  skip_if_not_installed("generics")
  unnamed <- function(data) `rownames<-`(data, NULL)
  for (keep_data in c(TRUE, FALSE)) {
    fit <- kmeans_clust(scale(iris[1:4]), 3, keep_data = keep_data)
    expect_identical(generics::augment(fit, iris)$.cluster, factor(fit$cluster))
    expect_refusal(generics::augment(fit, unnamed(iris[150:1, ])), "argument", "not what")
  }
  fit <- kmeans_clust(iris[1:4], 3)
  expect_identical(generics::augment(fit, iris[4:5])$.cluster, factor(fit$cluster))
  expect_refusal(generics::augment(fit, unnamed(iris[150:1, 4:5])), "argument", "Petal.Width")
})
