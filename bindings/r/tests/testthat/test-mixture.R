fit <- mixture_clust(faithful, 2, seed = 1)

gaussian_mixture <- function(x, k, ...) {
  mixture_clust(x, k, lean = FALSE, tails = "gaussian", shrinkage = 0, ...)
}

test_that("a Gaussian mixture's results give its densities and probabilities", {
  fit <- gaussian_mixture(faithful, 2, seed = 1)
  parts <- sapply(1:2, function(j) {
    scatter <- fit$scatters[j, , ]
    distances <- unname(mahalanobis(faithful, fit$centers[j, ], scatter))
    fit$shares[j] * exp(-distances / 2) / (2 * pi * sqrt(det(scatter)))
  })
  expect_equal(unname(predict(fit, faithful[2:1], type = "density")), rowSums(parts))
  expect_equal(unname(predict(fit, type = "prob")), parts / rowSums(parts))
  expect_equal(unname(fit$uncertainty), 1 - apply(parts / rowSums(parts), 1, max))
  expect_equal(c(logLik(fit)), sum(log(rowSums(parts))))
  expect_identical(dimnames(fit$scatters)[[3]], names(faithful))
  expect_identical(dim(predict(fit, faithful[0, ], type = "prob")), c(0L, 2L))
})

test_that("its likelihood and BIC are mclust's", {
  skip_if_not_installed("mclust")
  ours <- gaussian_mixture(faithful, 2, seed = 1, tol = 1e-10)
  theirs <- mclust::meVVV(faithful, mclust::unmap(ours$cluster))
  expect_equal(c(logLik(ours)), theirs$loglik, tolerance = 1e-5)
  expect_equal(BIC(ours), -mclust::bic("VVV", theirs$loglik, 272, 2, 2), tolerance = 1e-5)
  expect_equal(c(BIC(ours), AIC(ours)), c(ours$bic, 22 - 2 * ours$log_likelihood))
})

test_that("a range chooses k, and keeps the criterion of each", {
  chosen <- mixture_clust(faithful, 1:4, seed = 1)
  expect_length(chosen$size, 2)
  expect_equal(chosen$k_profile$k, 1:4)
  expect_identical(which.min(chosen$k_profile$criterion), 2L)
  expect_output(print(summary(chosen)), "Chosen from k = 1 to 4.*Numbers of clusters tried")
  expect_identical(update(chosen)$model, chosen$model)
  expect_length(update(chosen, k = 3)$size, 3)
  expect_equal(mixture_clust(faithful$waiting)$k_profile$k, 1:9)
  expect_length(mixture_clust(faithful, centers = faithful[1:2, ])$size, 2)
  expect_refusal(mixture_clust(faithful, c(2, 4)), "argument", "no gaps")
  expect_refusal(mixture_clust(faithful, 2:4, k_min = 2), "option", "give only one")
  expect_refusal(kmeans_clust(faithful, 2:4), "argument", "`k`")
})

test_that("draws follow the model, and the seed", {
  draws <- simulate(fit, 5000, seed = 1)
  expect_equal(colMeans(draws), colMeans(faithful), tolerance = 0.02)
  expect_equal(tabulate(attr(draws, "cluster")) / 5000, fit$shares, tolerance = 0.05)
  expect_gt(mean(predict(fit, draws) == attr(draws, "cluster")), 0.98)
  set.seed(3)
  first <- simulate(fit, 2)
  expect_false(identical(simulate(fit, 2), first))
  set.seed(3)
  expect_identical(simulate(fit, 2), first)
})

test_that("the tidiers and a saved model have the mixture's results", {
  expect_identical(tidy.geomexp_fit(fit)$share, fit$shares)
  expect_equal(unlist(glance.geomexp_fit(fit)[c("logLik", "BIC")]), c(logLik(fit), BIC(fit)),
               ignore_attr = TRUE)
  own <- augment.geomexp_fit(fit)
  expect_named(own, c(names(faithful), ".cluster", ".loss", ".uncertainty", ".log_density"))
  expect_equal(augment.geomexp_fit(fit, newdata = faithful), own)
  loaded <- load_model(save_model(fit, tempfile()))
  expect_identical(logLik(loaded), logLik(fit))
  expect_identical(predict(loaded, faithful, "prob"), predict(fit, type = "prob"))
})

test_that("other fits have no likelihood", {
  hard <- kmeans_clust(faithful, 2)
  for (use in list(logLik, simulate, function(fit) predict(fit, type = "prob"))) {
    expect_refusal(use(hard), "unsupported", "mixture_clust()")
  }
  expect_identical(predict(hard, type = "los"), predict(hard, type = "losses"))
})

test_that("tidy gives the numbers that print shows", {
  means <- as.matrix(tidy.geomexp_fit(fit)[names(faithful)])
  rownames(means) <- 1:2
  expect_identical(tail(capture.output(fit), 3), capture.output(print(means, digits = 4)))
  expect_equal(tidy.geomexp_fit(fit, what = "centers")$waiting, unname(fit$centers[, 2]))
})

test_that("a mixture has one number of observations, in which weights count", {
  twice <- mixture_clust(faithful, 2, weights = rep(2, 272), seed = 1)
  expect_equal(c(nobs(twice), nobs(logLik(twice)), glance.geomexp_fit(twice)$nobs), rep(544, 3))
  half <- mixture_clust(faithful, 2, weights = rep(0.5, 272), seed = 1)
  expect_false(any(grepl("Rows seen", capture.output(half))))
})

test_that("a mixture says what it made of the columns", {
  set.seed(1)
  x <- data.frame(
    noise = rnorm(600), size = rnorm(600, c(0, 10)), coin = runif(600) < 0.5,
    income = rlnorm(600, 0, 2)
  )
  printed <- function(fit) paste(trimws(capture.output(fit)), collapse = " ")
  fit <- mixture_clust(x, 2, seed = 1)
  expect_equal(names(which(fit$telling_columns)), "size")
  expect_equal(names(which(fit$category_columns)), "coin")
  expect_equal(names(which(fit$bent_columns)), "income")
  expect_match(printed(fit), 'parted by column "size"; categories in column "coin"', fixed = TRUE)
  unnamed <- summary(mixture_clust(unname(as.matrix(x)), 2, seed = 1))
  expect_match(printed(unnamed), "parted by column 2; categories in column 3", fixed = TRUE)

  plain <- update(fit, scatter = "shared_diagonal", columns = "all", lean = FALSE)
  expect_equal(c(plain$scatter_form, plain$n_dimensions), c(4, 4))
  expect_match(printed(plain), "Model: one diagonal scatter for all clusters.", fixed = TRUE)
})
