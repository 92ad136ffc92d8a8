test_that("k-means from a given start equals stats::kmeans, names included", {
  start <- USArrests[c(1, 2, 15), ]
  theirs <- kmeans(USArrests, start, iter.max = 100, algorithm = "Lloyd")
  ours <- kmeans_clust(USArrests, 3, init_centers = start)
  for (name in c("cluster", "centers", "size", "withinss", "tot.withinss")) {
    expect_equal(ours[[name]], theirs[[name]], label = name)
  }
  expect_equal(unname(fitted(ours)), unname(fitted(theirs)))
  expect_identical(rownames(fitted(ours)), rownames(USArrests))
  expect_identical(fitted(ours, "classes"), fitted(theirs, "classes"))
  expect_same_fit(kmeans_clust(USArrests, 3, init_rows = c(1, 2, 15)), ours)
})

test_that("weights count in every step", {
  fit <- kmeans_clust(c(0, 1, 10, 11, 500), 2, weights = c(3L, 1L, 1L, 1L, 0L))
  expect_equal(sort(c(fit$centers)), c(0.25, 10.5))
  expect_equal(fit$objective, 1.25)
  expect_equal(sort(fit$cluster_weights), c(2, 4))
})

test_that("in one dimension the centre is the classical expectile", {
  fit <- expectile_clust(c(0, 3, 6), 1, index_directions = 1, rtol = 0)
  expect_equal(c(fit$centers), 4.2, tolerance = 1e-6)
  expect_equal(c(fit$indices), 0.5)
})

test_that("set.seed makes a fit repeatable, and a given seed leaves R's generator alone", {
  one_start <- function(...) kmeans_clust(waves(300), 12, n_init = 1, n_refine = 0, ...)
  set.seed(1)
  first <- one_start()
  expect_false(identical(one_start()$cluster, first$cluster))
  set.seed(1)
  expect_identical(one_start(), first)

  state <- .Random.seed
  expect_identical(one_start(seed = first$seed), first)
  expect_identical(.Random.seed, state)
})

test_that("reaching max_iter warns and returns the state at the cap", {
  expect_warning(
    fit <- kmeans_clust(c(0, 2, 3, 10, 11), 2, init_centers = c(0, 2), max_iter = 1),
    class = "geomexp_not_converged"
  )
  expect_equal(c(fit$centers), c(0, 6.5))
  expect_equal(fit$objective, 45.5)
  expect_false(fit$converged)
  expect_output(print(fit), "not converged after 1 iteration\n")
})

test_that("a rule chooses the radius and reports what it tried", {
  for (rule in c("auto", "skewness")) {
    fit <- expectile_clust(flowers, 3, rule, seed = 1)
    expect_named(fit$radius_profile, c("radius", "objective", "criterion"))
    expect_true(fit$index_radius %in% fit$radius_profile$radius)
    expect_equal(unname(sqrt(rowSums(fit$indices^2))), rep(fit$index_radius, 3))
    expect_same_fit(expectile_clust(flowers, 3, index_radius_rule = rule, seed = 1), fit)
  }
  expect_null(expectile_clust(flowers, 3)$radius_profile)
  kernel_fit <- kernel_expectile_clust(geyser, 2, rbf_kernel("median"), "auto")
  expect_true(kernel_fit$index_radius %in% kernel_fit$radius_profile$radius)
})

test_that("bad options are refused by name", {
  expect_refusal(kmeans_clust(corners, 2, restarts = 3), "option", "restarts")
  expect_refusal(kmeans_clust(corners, 2, `%s%n` = 3), "option", "%s%n")
  expect_refusal(kmeans_clust(corners, 2, 3), "option", "must be named")
  expect_refusal(kmeans_clust(corners, 2, n_init = 1, n_init = 2), "option", "twice")
  expect_refusal(kmeans_clust(corners, 2, n_init = 1.5), "option", "`n_init` must be one whole")
  expect_refusal(kmeans_clust(corners, 2, max_iter = Inf), "option", "max_iter")
  expect_refusal(kmeans_clust(corners, 2, init = NA_character_), "option", "one string")
  expect_refusal(kmeans_clust(corners, 2, index_radius = 0.5), "option", "index_radius")
  expect_refusal(expectile_clust(corners, 2, 1), "option", "index_radius")
  expect_refusal(expectile_clust(corners, 2, "best"), "option", "\"auto\"")
  expect_refusal(expectile_clust(corners, 2, 0.5, index_radius_rule = "auto"), "option")
  expect_refusal(expectile_clust(corners, 2, index_initial = identity), "option", "index_function")
  expect_equal(kmeans_clust(corners, 2, n_init = NULL)$objective, 1)
})

test_that("bad arguments are refused, counting from 1", {
  for (k in list(0, -1, 1.5, NA, "2", 1:2, NULL)) {
    expect_refusal(kmeans_clust(corners, k), "argument", "`k`")
  }
  expect_refusal(kmeans_clust(c(4, 4, 4, 9, 9), 3), "too_few_rows", "2 distinct")
  expect_refusal(kmeans_clust(corners, 2, weights = 1:3), "shape", "`weights` has 3 values")
  expect_error(kmeans_clust(corners, 2, weights = c(1, 1, -2, 1)), "3", class = "geomexp_error")
  expect_refusal(kmeans_clust(corners, 2, init_rows = 0:1), "argument", "at least 1")
  expect_error(kmeans_clust(corners, 2, init_rows = c(1, 7)), "7", class = "geomexp_error")
  expect_refusal(kmeans_clust(corners, 2, progress = "yes"), "argument", "`progress`")
})

test_that("the package and the library have one version", {
  expect_identical(geomexp_info()$version, as.character(packageVersion("geomexp")))
})

test_that("a raw matrix gives the fit of its numbers", {
  numbers <- round(10 * unname(as.matrix(iris[1:4])))
  bytes <- matrix(as.raw(numbers), nrow(numbers))
  fit <- kmeans_clust(bytes, 3, seed = 1)
  expect_identical(fit$centers, kmeans_clust(numbers, 3, seed = 1)$centers)
  expect_identical(predict(fit, bytes), fit$cluster)
  expect_identical(update_model(fit, bytes)$centers, update_model(fit, numbers)$centers)
  expect_equal(fitted(fit) + residuals(fit), numbers, ignore_attr = TRUE)
})

test_that("a quick search among many clusters stops early, and says so without a warning", {
  set.seed(1)
  x <- matrix(stats::rnorm(2000 * 30), 2000)
  quick <- expect_silent(kmeans_clust(x, 100, effort = "quick", seed = 1))
  normal <- kmeans_clust(x, 100, seed = 1)
  expect_identical(c(quick$converged, normal$converged), c(FALSE, TRUE))
  expect_lt(normal$objective, quick$objective)
  expect_refusal(kmeans_clust(x, 2, effort = "lazy"), "option", "effort")
})
