population_sd <- function(x) sqrt(mean((x - mean(x))^2))

test_that("scale = TRUE is the fit of standardised columns, told in the caller's units", {
  spreads <- sapply(USArrests, population_sd)
  standard <- scale(USArrests, scale = spreads)
  fit <- kmeans_clust(USArrests, USArrests[1:3, ], scale = TRUE)
  plain <- kmeans_clust(standard, standard[1:3, ])
  expect_identical(fit$cluster, plain$cluster)
  expect_equal(fit[c("objective", "totss")], plain[c("objective", "totss")])
  expect_equal(fit$scale_spreads, spreads)
  expect_equal(fit$centers, rowsum(as.matrix(USArrests), fit$cluster) / fit$size)
  expect_identical(predict(fit, USArrests[4:1]), fit$cluster)
  expect_equal(silhouette_widths(fit), silhouette_widths(standard, fit), tolerance = 1e-6)
  expect_identical(update(fit, scale = "standard")$model, fit$model)
  expect_null(update(fit, scale = FALSE)$scale_spreads)
  expect_refusal(kmeans_clust(USArrests, 2, scale = NA), "option", "`scale`")
})

test_that("no scaling depends on a column's units", {
  other <- transform(USArrests, Assault = 1000 * Assault + 7)
  for (scale in c("standard", "robust", "power")) {
    fits <- lapply(list(USArrests, other), expectile_clust, 3, scale = scale, init_rows = 1:3)
    expect_identical(fits[[1]]$cluster, fits[[2]]$cluster)
    expect_output(print(fits[[1]]), paste("Scale:", scale))
  }
})

test_that("the printed fit names a column that holds nearly all the variance", {
  expect_silent(fit <- kmeans_clust(USArrests, 3))
  expect_equal(fit$dominant_share, var(USArrests$Assault) / sum(diag(var(USArrests))))
  expect_output(print(fit), "Column \"Assault\" holds 95.6% of the variance; scale = TRUE")
  expect_output(print(kmeans_clust(unname(as.matrix(USArrests)), 3)), "Column 2 holds")
  expect_false(any(grepl("holds", capture.output(update(fit, scale = TRUE)))))
})

test_that("every method has cluster means and standard deviations", {
  fits <- list(
    expectile_clust(flowers, 3, scale = "power"), kernel_kmeans_clust(flowers, 3, rbf_kernel()),
    mixture_clust(flowers, 3)
  )
  for (fit in fits) {
    by_cluster <- function(statistic) apply(flowers, 2, tapply, fit$cluster, statistic)
    expect_equal(fit$cluster_means, by_cluster(mean))
    expect_equal(fit$cluster_sds, by_cluster(population_sd))
    expect_output(print(summary(fit)), "Means:.*Standard deviations:")
    tidied <- tidy.geomexp_fit(fit, what = "sds")
    expect_equal(tidied$Petal.Width, unname(fit$cluster_sds[, "Petal.Width"]))
  }
})

test_that("components are those of prcomp", {
  pca <- prcomp(USArrests, scale. = TRUE)
  fit <- kmeans_clust(USArrests, 3, scale = TRUE, n_components = 2, init_rows = 1:3)
  expect_identical(fit$cluster, kmeans_clust(pca$x[, 1:2], 3, init_rows = 1:3)$cluster)
  expect_equal(abs(fit$components), abs(t(pca$rotation[, 1:2])), ignore_attr = TRUE)
  expect_equal(fit$variance_kept, sum(pca$sdev[1:2]^2) / 4)
  expect_output(print(fit), "2 principal components, with 86.75%")
})

holed <- data.frame(a = c(0L, 2L, NA, 10L, 12L, 14L), b = c(0, 2, 1, NA, 20, 22))

test_that("holes of any type count for nothing, and are filled from the row's cluster", {
  fit <- kmeans_clust(holed, 2, missing = "allow", init_rows = c(1, 6))
  expect_identical(fit$cluster, rep(1:2, each = 3))
  expect_equal(unname(fit$centers), rbind(c(1, 1), c(12, 21)))
  expect_same_fit(update(fit, as.matrix(replace(holed, is.na(holed), NaN))), fit)

  whole <- data.frame(a = c(0, 2, 1, 10, 12, 14), b = c(0, 2, 1, 21, 20, 22))
  expect_equal(fill_missing(fit), whole)
  expect_equal(fill_missing(fit, cbind(note = "x", holed[2:1])), cbind(note = "x", whole[2:1]))
  expect_equal(fill_missing(fit, as.matrix(holed[2:1])), as.matrix(whole[2:1]))
  expect_equal(fill_missing(fit, c(b = NA, a = 11)), c(b = 21, a = 11))

  loaded <- load_model(save_model(fit, tempfile()))
  expect_identical(predict(loaded, data.frame(a = c(11, 1), b = NA)), 2:1)
  expect_identical(augment.geomexp_fit(fit, holed)$.cluster, factor(fit$cluster))
  expect_refusal(augment.geomexp_fit(fit, `rownames<-`(holed[6:1, ], NULL)), "argument", "not what")
})

test_that("what cannot be a hole is still refused, and the default names the option", {
  expect_refusal(kmeans_clust(holed, 2), "not_finite", "`missing = \"allow\"`")
  expect_refusal(predict(kmeans_clust(na.omit(holed), 2), holed), "not_finite", "missing = ")
  allow <- function(x) kmeans_clust(x, 2, missing = "allow")
  expect_refusal(allow(replace(holed, cbind(5, 2), Inf)), "not_finite", "Inf in row 5")
  expect_error(allow(rbind(holed, NA)), "row 7", class = "geomexp_error")
  expect_error(allow(cbind(holed, c = NA)), "column 3.*\"c\"", class = "geomexp_error")
  expect_refusal(kmeans_clust(holed, 2, missing = TRUE), "option", "`missing`")
})

test_that("an outlier has label 0, and counts in no centre or measure", {
  x <- c(a = 0, b = 1, far = 500, c = 10, d = 11)
  fit <- kmeans_clust(x, 2, trim = 0.2, init_rows = c(1, 4))
  expect_identical(fit$cluster, c(a = 1L, b = 1L, far = 0L, c = 2L, d = 2L))
  expect_equal(c(fit$objective, fit$n_outliers, nobs(fit)), c(1, 1, 5))
  expect_identical(predict(fit, c(0.5, -300)), 1:0)
  expect_equal(c(fitted(fit)), c(0.5, 0.5, NA, 10.5, 10.5))
  expect_equal(c(residuals(fit)), c(-0.5, 0.5, NA, -0.5, 0.5))
  expect_output(print(fit), "Outliers, with label 0: 1")

  widths <- c(a = 19 / 21, b = 17 / 19, far = NA, c = 17 / 19, d = 19 / 21)
  expect_equal(silhouette_widths(fit), widths)
  expect_equal(silhouette_widths(fit, rev(x)), rev(widths))
  expect_equal(silhouette_widths(x, fit), widths)
  expect_equal(c(davies_bouldin(fit), davies_bouldin(x, fit)), c(0.1, 0.1))
  expect_equal(tail_ratios(fit), c(1, 1))
  expect_equal(adjusted_rand_index(fit, c(1, 1, 2, 3, 3)), 1)
  swept <- sweep_k(x, 2, kmeans_clust, trim = 0.2, measures = "silhouette")
  expect_equal(swept$silhouette, mean(widths, na.rm = TRUE))

  for (augmented in list(augment.geomexp_fit(fit), augment.geomexp_fit(fit, newdata = x))) {
    expect_identical(augmented$.cluster, factor(unname(fit$cluster)))
  }
  expect_identical(glance.geomexp_fit(fit)$n_outliers, 1L)
})

test_that("sampling can be turned off, by name or by FALSE", {
  fit_with <- function(sampling) kmeans_clust(flowers, 3, sampling = sampling, seed = 1)
  expect_identical(fit_with(FALSE)$settings, fit_with("none")$settings)
  expect_same_fit(fit_with("none"), fit_with("auto"))
  expect_refusal(fit_with("some"), "option", "sampling")
})

test_that("a row's coordinates are its scores on the scaled components", {
  fit <- kmeans_clust(USArrests, 3, scale = TRUE, n_components = 2)
  ours <- predict(fit, USArrests[4:1], type = "coordinates")
  theirs <- prcomp(USArrests, scale. = TRUE, rank. = 2)$x * sqrt(50 / 49)
  expect_equal(abs(ours), abs(theirs), ignore_attr = TRUE)
  expect_identical(rownames(ours), rownames(USArrests))
})

test_that("one-hot columns have the components that prcomp finds", {
  x <- diag(99)[seq(1, 99, 5), ]
  variances <- prcomp(x)$sdev^2
  fit <- kmeans_clust(x, 2, n_components = 2)
  expect_equal(fit$variance_shares, variances[1:2] / sum(variances))
})
