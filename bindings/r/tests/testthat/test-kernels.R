test_that("kernel matrices match their formulas", {
  x <- scale(USArrests)[1:5, ]
  y <- scale(USArrests)[6:8, ]
  squared <- structure(squared_distances(x, y), dimnames = list(rownames(x), rownames(y)))
  z <- sqrt(2 * 0.8 * squared) / 2
  expect_equal(kernel_matrix(linear_kernel(), x), tcrossprod(x))
  expect_equal(kernel_matrix(rbf_kernel(0.3), x, y[, 4:1]), exp(-0.3 * squared))
  expect_equal(kernel_matrix(polynomial_kernel(2, 3), x, y), (tcrossprod(x, y) + 3)^2)
  expect_equal(kernel_matrix(polynomial_kernel(2, 3, "auto"), x, y),
               (tcrossprod(x, y) / ncol(x) + 3)^2)
  matern <- 2^0.2 / gamma(0.8) * z^0.8 * besselK(z, 0.8)
  expect_equal(kernel_matrix(matern_kernel(0.8, 2), x, y), matern)
  expect_equal(kernel_matrix(tcrossprod, x, y), tcrossprod(x, y))
  expect_equal(kernel_matrix(linear_kernel(), x, y, geometry_weights = 1:4), x %*% (1:4 * t(y)))

  middle <- median(dist(x))
  expect_equal(median_distance(x), middle)
  expect_equal(median_distance(x, geometry_gram = diag(4, 4)), 2 * middle)
  expect_equal(kernel_matrix(rbf_kernel("median"), x, y), exp(-squared / (2 * middle^2)))
  expect_equal(kernel_matrix(matern_kernel(0.5, "median"), x, y), exp(-sqrt(squared) / middle))
  expect_equal(kernel_kmeans_clust(x, 2, rbf_kernel("median"))$bandwidth, 1 / (2 * middle^2))
})

test_that("bad kernels are refused when they are made", {
  expect_refusal(rbf_kernel(-1), "argument", "gamma")
  expect_refusal(rbf_kernel("mean"), "argument", "\"median\"")
  expect_refusal(polynomial_kernel(2.5), "argument", "degree")
  expect_refusal(matern_kernel(0), "argument", "nu")
  expect_refusal(kernel_kmeans_clust(corners, 2, "rbf"), "argument", "rbf_kernel()")
  expect_refusal(kernel_kmeans_clust(corners, 2, NULL), "argument", "rbf_kernel()")
  expect_refusal(kernel_kmeans_clust(corners, 2, rbf_kernel), "argument", "constructor")
})

test_that("a kernel prints as the call that makes it", {
  expect_output(print(linear_kernel()), "linear_kernel()", fixed = TRUE)
  kernel <- matern_kernel(Inf, "median")
  expect_identical(eval(str2lang(format(kernel))), kernel)
})

test_that("rings are recovered, and new points on them predicted", {
  fit <- kernel_kmeans_clust(rings(40), 2, rbf_kernel(0.5), seed = 1, n_init = 50)
  expect_same_partition(fit$cluster, rep(1:2, each = 40))
  expect_identical(predict(fit, rings(40, turn = 0.05)), fit$cluster)
  expect_identical(fitted(fit), fit$cluster)
  expect_refusal(fitted(fit, "centers"), "unsupported")
})

test_that("precomputed and function kernels equal the built-in one", {
  x <- flowers[seq(1, 150, 3), ]
  new <- flowers[seq(2, 150, 7), ]
  block <- function(x, y) (tcrossprod(x, y) + 1)^2
  fit_with <- function(x, kernel) kernel_expectile_clust(x, 3, kernel, init_rows = c(1, 20, 40))
  expected <- fit_with(x, polynomial_kernel(2))
  losses <- predict(expected, new, type = "losses")

  for (kernel in list(block, function_kernel(function(a, b) (a %*% b + 1)^2, pairwise = TRUE))) {
    fit <- fit_with(x, kernel)
    expect_same_fit(fit, expected, tolerance = 1e-6)
    expect_equal(predict(fit, new, type = "losses"), losses, tolerance = 1e-6)
  }

  fit <- fit_with(block(x, x), precomputed_kernel())
  diagonal <- diag(block(new, new))
  expect_same_fit(fit, expected, tolerance = 1e-6)
  expect_identical(predict(fit, block(new, x), diagonal = diagonal), predict(expected, new))
  expect_equal(predict(fit, block(new, x), "losses", diagonal), losses, tolerance = 1e-6)
  expect_equal(predict(fit, type = "losses"), predict(expected, type = "losses"), tolerance = 1e-6)
  expect_error(predict(fit, block(new, x)), "diagonal", class = "geomexp_error")
  expect_refusal(predict(fit, block(new, x), diagonal = 1), "shape", "`diagonal`")
})

test_that("the weights of a kernel fit are named after its rows or landmarks", {
  x <- scale(USArrests)
  exact <- kernel_kmeans_clust(x, 3, linear_kernel())
  expect_identical(colnames(exact$centers), rownames(x))
  expect_equal(exact$centers %*% x, rowsum(x, exact$cluster) / exact$size)

  approximate <- kernel_kmeans_clust(x, 3, linear_kernel(), n_landmarks = 4)
  landmarks <- x[approximate$landmark_rows, ]
  expect_identical(colnames(approximate$centers), rownames(landmarks))
  expect_equal(approximate$centers %*% landmarks, rowsum(x, approximate$cluster) / approximate$size)
  expect_output(print(approximate), "Approximate: 4 landmarks")
})

test_that("an exact fit past max_memory names the way out", {
  expect_refusal(
    kernel_kmeans_clust(waves(2000), 2, rbf_kernel(), max_memory = 1e6), "memory", "n_landmarks"
  )
})

test_that("kernlab's kernels and kernel matrices are taken", {
  skip_if_not_installed("kernlab")
  x <- unname(scale(USArrests)[1:12, ])
  theirs <- list(
    linear = kernlab::vanilladot(), rbf = kernlab::rbfdot(0.3), matern = kernlab::laplacedot(0.3),
    polynomial = kernlab::polydot(2, offset = 3), polynomial = kernlab::polydot(2, scale = 0.5),
    `function` = kernlab::anovadot(0.3, 2)
  )
  for (i in seq_along(theirs)) {
    gram <- kernlab::kernelMatrix(theirs[[i]], x)
    expect_equal(c(kernel_matrix(theirs[[i]], x)), c(gram), tolerance = 1e-7)
    fit <- kernel_kmeans_clust(x, 3, theirs[[i]], init_rows = 1:3)
    expect_identical(fit$kernel$name, names(theirs)[i])
    expect_same_fit(kernel_kmeans_clust(gram, centers = 3, init_rows = 1:3), fit, tolerance = 1e-6)
    expect_identical(predict(fit, x[5, ]), fit$cluster[5])
  }
  sigmoid <- kernlab::tanhdot(0.1, 0.5)
  expect_equal(c(kernel_matrix(sigmoid, x)), c(kernlab::kernelMatrix(sigmoid, x)))
  expect_refusal(kernel_kmeans_clust(x, 3, kernlab::rbfdot), "argument", "constructor")
  expect_refusal(kernel_kmeans_clust(x, 3, gram), "argument", "goes in `x`")
  expect_refusal(kernel_kmeans_clust(x, 3), "argument", "`kernel`")
})

test_that("the neighbours kernel finds rings, on new rows and after saving too", {
  for (method in list(kernel_kmeans_clust, kernel_expectile_clust)) {
    fit <- method(rings(200), 2, neighbors_kernel())
    expect_same_partition(fit$cluster, rep(1:2, each = 200))
    loaded <- load_model(save_model(fit, tempfile()))
    expect_identical(predict(loaded, rings(200, turn = 0.01)), fit$cluster)
  }
  expect_equal(fit$eigenvalues[1:2], c(0, 0), tolerance = 1e-6)
  expect_output(print(fit), "Kernel: neighbors_kernel\\(\\)\nGraph: .* 2 pieces")
  expect_identical(update(fit, kernel = neighbors_kernel(7))$n_neighbors, 7L)
  expect_refusal(neighbors_kernel(0), "argument", "`n_neighbors`")
  expect_refusal(kernel_matrix(neighbors_kernel(), corners), "unsupported")
})

test_that("the printed fit says when the kernel is too narrow, and the way out", {
  expect_silent(fit <- kernel_kmeans_clust(quakes[1:200, ], 4, rbf_kernel()))
  printed <- function(fit) paste(trimws(capture.output(fit)), collapse = " ")
  expect_match(printed(fit), "too narrow.*scale = TRUE.*median.*neighbors_kernel")
  expect_false(grepl("too narrow", printed(update(fit, kernel = rbf_kernel("median")))))
})

test_that("a model is not loaded with another kernel function than its own", {
  file <- save_model(kernel_kmeans_clust(geyser, 2, tcrossprod), tempfile())
  expect_refusal(load_model(file, function(x, y) tcrossprod(x, y)^2), "callback", "not the kernel")
})
