test_that("comparisons match their formulas, for labels of any type", {
  a <- iris$Species
  b <- letters[cut(iris$Petal.Length, c(0, 1.5, 4.5, 5.5, 9))]
  counts <- table(a, b)
  pairs <- function(n) sum(choose(n, 2))
  entropy <- function(n) -sum(n[n > 0] / 150 * log(n[n > 0] / 150))
  margins <- list(rowSums(counts), colSums(counts))
  chance <- prod(sapply(margins, pairs)) / pairs(150)
  entropies <- sum(sapply(margins, entropy))

  expect_equal(
    adjusted_rand_index(a, b), (pairs(counts) - chance) / (mean(sapply(margins, pairs)) - chance)
  )
  expect_equal(normalized_mutual_information(a, b), 2 * (entropies - entropy(counts)) / entropies)
  expect_equal(variation_of_information(a, b), 2 * entropy(counts) - entropies)
  expect_equal(misclassification(c(1, 1, 1, 2, 2), c(0.5, 0.5, 1e12, 1e12, 1e12)), 0.2)
  expect_equal(adjusted_rand_index(kmeans_clust(corners, 2), c(TRUE, TRUE, FALSE, FALSE)), 1)

  expect_refusal(adjusted_rand_index(1:3, 1:4), "shape", "3 labels")
  expect_refusal(adjusted_rand_index(1:3, c(1, NA, 2)), "not_finite", "`b` has NA in row 2")
  expect_refusal(adjusted_rand_index(iris, a), "argument", "`a`")
})

test_that("measures of shape match values worked by hand", {
  x <- c(a = 0, b = 2, c = 9)
  expect_equal(silhouette_widths(x, c(1, 1, 3)), c(a = 7 / 9, b = 5 / 7, c = 0))
  expect_equal(davies_bouldin(x, c(1, 1, 3)), 1 / 8)
  expect_equal(tail_ratios(kmeans_clust(c(0, 1, 2, 3, 14), 1)), 10 / 3)
  expect_refusal(silhouette_widths(x, 1:2), "shape", "3 rows")
})

test_that("a fit is judged in its own space", {
  weights <- c(1, 9, 4, 0.25)
  mapped <- sweep(flowers, 2, sqrt(weights), "*")
  fits <- list(
    kmeans_clust(flowers, 3, geometry_weights = weights),
    kernel_kmeans_clust(flowers, 3, tcrossprod, geometry_weights = weights),
    kernel_kmeans_clust(tcrossprod(mapped), 3, precomputed_kernel())
  )
  for (fit in fits) {
    expect_equal(silhouette_widths(fit), silhouette_widths(mapped, fit), tolerance = 1e-6)
    expect_equal(davies_bouldin(fit), davies_bouldin(mapped, fit))
    expect_equal(davies_bouldin(fit, labels = iris$Species), davies_bouldin(mapped, iris$Species))
  }
})

test_that("stability tells clusters from arbitrary cuts", {
  expect_equal(stability(kmeans_clust(c(1:20, 101:120), 2)), 1)
  circle <- kmeans_clust(rings(100)[1:100, ], 3, seed = 1)
  expect_lt(stability(circle), 0.9)
  expect_identical(stability(circle$data, 3, kmeans_clust, seed = 1), stability(circle))
  expect_false(stability(circle, seed = 2) == stability(circle))
  expect_error(stability(circle, fraction = 2), "fraction", class = "geomexp_error")
})

test_that("a sweep measures each k, and finds three groups", {
  x <- c(1:10, 101:110, 201:210)
  swept <- sweep_k(x, 1:5, kmeans_clust, seed = 1)
  expect_identical(swept$k, 1:5)
  expect_equal(swept$objective[c(1, 3)], c(29 * var(x), 27 * var(1:10)))
  expect_identical(which.max(swept$silhouette), 3L)
  expect_equal(swept$stability[c(1, 3)], c(NA, 1))

  swept <- sweep_k(geyser, 3, kernel_expectile_clust, kernel = rbf_kernel(), index_radius = 0.2,
                   measures = "silhouette")
  fit <- kernel_expectile_clust(geyser, 3, rbf_kernel(), 0.2, seed = attr(swept, "seed"))
  expect_equal(unname(unlist(swept)), c(3, fit$objective, mean(silhouette_widths(fit)), NA, 0.2))
})

test_that("a sweep reaches as many clusters as there are distinct rows", {
  swept <- sweep_k(c(rep(1:4, each = 25), 9), 2:5, kmeans_clust, seed = 1)
  expect_false(anyNA(swept))
  expect_equal(swept$objective[4], 0)
})

test_that("a sweep with a chosen radius compares fits at one radius", {
  x <- scale(USArrests)
  swept <- sweep_k(x, 2:6, index_radius = "auto", seed = 1, measures = NULL)
  chosen <- sapply(2:6, function(k) expectile_clust(x, k, "auto", seed = 1)$index_radius)
  expect_equal(swept$index_radius, rep(median(chosen), 5))
  expect_equal(swept$objective[3], expectile_clust(x, 4, median(chosen), seed = 1)$objective)
  expect_true(all(diff(swept$objective) < 0))

  wrapped <- function(x, k, ...) expectile_clust(scale(x), k, index_radius_rule = "skewness", ...)
  expect_length(unique(sweep_k(USArrests, 2:4, wrapped, n_fits = 2)$index_radius), 1)
})

test_that("a weight counts as that many rows in the silhouette", {
  x <- c(0, 1, 3, 10, 12, 500)
  weights <- c(3, 1, 2, 1, 4, 0)
  expected <- silhouette_widths(rep(x, weights), rep(x, weights) > 5)
  swept <- sweep_k(x, 2, kmeans_clust, weights = weights, measures = "silhouette")
  expect_equal(swept$silhouette, mean(expected))
  expect_equal(rep(silhouette_widths(kmeans_clust(x, 2, weights = weights)), weights), expected)
  expect_equal(rep(silhouette_widths(x, x > 5, weights = weights), weights), expected)
})

test_that("a sweep suggests k, and says by which rule", {
  x <- c(1:10, 101:110, 201:210)
  for (rule in c("silhouette", "stability", "elbow")) {
    measures <- if (rule != "elbow") rule
    swept <- sweep_k(x, 2:6, kmeans_clust, seed = 1, measures = measures)
    expect_equal(c(suggested_k(swept)), 3)
    expect_output(print(swept), paste0("Suggested k: 3, by .*", rule))
  }
  expect_identical(suggested_k(swept[1:2, ]), NA_integer_)
})

test_that("a sweep of the mixture ignores the units of the columns, as its fits do", {
  set.seed(1)
  x <- cbind(c(rnorm(150), rnorm(150, 8)), rnorm(300, 5e4, 1e4))
  swept <- sweep_k(x, 1:5, mixture_clust, n_fits = 2, seed = 1)
  expect_equal(c(suggested_k(swept)), 2)
  expect_identical(which.max(swept$silhouette), 2L)
  expect_output(print(swept), "lowest criterion")
})

test_that("the score is minus the objective, and charges for a lean", {
  fit <- kmeans_clust(geyser, 2, weights = rep(1:2, length.out = nrow(geyser)))
  expect_equal(model_score(fit), -fit$objective)
  losses <- apply(predict(fit, geyser[1:3, ], type = "losses"), 1, min)
  expect_equal(model_score(fit, geyser[1:3, ], weights = 3:1), -sum(3:1 * losses))
  # With an index of 0.6, equal losses span this many times the interval that they do without.
  stretch <- (1 / sqrt(0.4) + 1 / sqrt(1.6)) / 2
  leaning <- model_from_centers(matrix(0), indices = matrix(0.6))
  expect_equal(model_score(leaning, c(-1, 2)), -(0.4 + 4 * 1.6) / 4 * stretch^2)
})
