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
