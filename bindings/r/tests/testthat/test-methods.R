fit <- expectile_clust(iris[1:4], 3, 0.7, seed = 1)

test_that("predict matches columns by name, or else by position", {
  expect_identical(predict(fit), fit$cluster)
  expect_identical(predict(fit, iris[5:1]), fit$cluster)
  expect_identical(predict(fit, cbind(other = NA, flowers[, 4:1])), fit$cluster)
  expect_identical(predict(fit, unname(flowers)), fit$cluster)
  expect_identical(predict(fit, rev(flowers[101, ])), fit$cluster[101])
  expect_identical(predict(fit, flowers[0, ]), integer())
  expect_identical(dim(predict(fit, iris[0, ], type = "losses")), c(0L, 3L))

  expect_refusal(predict(fit, iris[-2]), "shape", "no column \"Sepal.Width\"")
  expect_refusal(predict(fit, cbind(flowers, Petal.Width = 0)), "shape", "more than one column")
  expect_refusal(predict(fit, unname(flowers[, 1:3])), "shape", "3 columns, but 4")
})

test_that("an unknown argument never passes for no new data", {
  new <- iris[c(101, 1), ]
  expect_identical(predict(fit, new_data = new), setNames(fit$cluster[c(101, 1)], c(101, 1)))
  expect_refusal(predict(fit, new, new_data = new), "argument", "not both")
  expect_refusal(predict(fit, data = new), "argument", "unknown argument `data`")
  expect_refusal(predict(fit, newData = c(5, 3, 1, 0)), "argument", "`newdata`")
  expect_warning(predict(fit, new, se.fit = TRUE), "se.fit")
  for (method in list(fitted, residuals, silhouette_widths, davies_bouldin, stability, plot)) {
    expect_refusal(method(fit, newdata = new), "argument", "unknown argument `newdata`")
  }
  skip_if_not_installed("generics")
  expect_identical(generics::augment(fit, new_data = new), generics::augment(fit, newdata = new))
  expect_refusal(generics::augment(fit, newData = new), "argument", "`newData`")
})

test_that("predicted losses match their formula", {
  expected <- sapply(1:3, function(j) {
    offsets <- sweep(flowers, 2, fit$centers[j, ])
    distances <- sqrt(rowSums(offsets^2))
    distances * (distances + offsets %*% fit$indices[j, ]) / 2
  })
  expect_equal(unname(predict(fit, type = "losses")), expected)
  expect_equal(fit$row_losses, apply(expected, 1, min))

  means <- kmeans_clust(USArrests, 3)
  losses <- predict(means, USArrests, type = "losses")
  expect_equal(unname(losses), squared_distances(USArrests, means$centers))
  expect_identical(dimnames(losses), list(rownames(USArrests), c("1", "2", "3")))
})

test_that("a fit without its data asks for them", {
  bare <- expectile_clust(iris[1:4], 3, 0.7, seed = 1, keep_data = FALSE)
  expect_null(bare$data)
  expect_refusal(predict(bare, type = "losses"), "argument", "`newdata` is needed")
  expect_identical(tail_ratios(bare, iris), tail_ratios(fit))
})

test_that("fits survive saveRDS and a new process", {
  fits <- list(
    fit,
    kernel_expectile_clust(flowers, 3, rbf_kernel("median"), n_landmarks = 20),
    kernel_kmeans_clust(flowers, 3, local(function(x, y) tcrossprod(x, y)^2, baseenv()))
  )
  expect_identical(
    in_new_process(lapply(input, predict, datasets::iris, type = "losses"), fits),
    lapply(fits, predict, iris, type = "losses")
  )
})

test_that("models go through files, and damaged ones are refused", {
  file <- tempfile()
  on.exit(unlink(file))
  expect_refusal(load_model(file), "argument", "existing file")
  loaded <- load_model(save_model(fit, file))
  expect_same_fit(loaded, fit)
  expect_identical(predict(loaded, flowers), fit$cluster)
  expect_refusal(stability(loaded, flowers), "unsupported")

  writeBin(head(fit$model, -1), file)
  expect_refusal(load_model(file), "format")

  own <- kernel_kmeans_clust(flowers, 3, tcrossprod)
  save_model(own, file)
  expect_error(predict(load_model(file), flowers), class = "geomexp_error")
  expect_identical(predict(load_model(file, tcrossprod), flowers), own$cluster)
})

test_that("print and summary show the fit", {
  small <- kmeans_clust(c(0, 2, 9), 2, init_rows = c(1, 3), weights = c(1, 1, 5))
  expect_output(print(small), "K-means clustering with 2 clusters of sizes 2, 1\nObjective: 2, ")
  expect_output(print(fit), "Index radius: 0.7\n.*Centres:.*Petal.Width.*Indices")
  expect_output(print(kmeans_clust(t(flowers), 2)), "8 of 150 columns")
  expect_equal(
    summary(small)$clusters,
    data.frame(cluster = factor(1:2), size = 2:1, weight = c(2, 5), loss = c(2, 0))
  )
  expect_output(print(summary(expectile_clust(flowers, 3, "auto"))), "chosen.*Radii tried")
})

test_that("tidy, glance and augment give data frames", {
  skip_if_not_installed("generics")
  tidied <- generics::tidy(fit)
  expect_equal(tidied$Petal.Width, unname(fit$centers[, 4]))
  expect_equal(tidied$index_Petal.Width, unname(fit$indices[, 4]))
  expect_named(
    generics::tidy(kernel_kmeans_clust(geyser, 2, rbf_kernel())),
    c("cluster", "size", "weight", "loss")
  )

  expect_equal(
    as.list(generics::glance(fit)[c("method", "k", "index_radius", "nobs")]),
    list(method = "expectile", k = 3, index_radius = 0.7, nobs = 150)
  )

  augmented <- generics::augment(fit, iris)
  expect_identical(augmented[1:5], iris)
  expect_identical(augmented$.cluster, factor(fit$cluster))
  expect_equal(mean(augmented$.loss), fit$objective)
  expect_equal(generics::augment(fit, newdata = iris[150:1, ]), augmented[150:1, ])
  expect_refusal(generics::augment(fit, iris[1:3, ]), "shape")
})

test_that("a column of the data keeps its name in the tidiers", {
  skip_if_not_installed("generics")
  expect_equal(generics::tidy(kmeans_clust(women, 1))$weight, mean(women$weight))
  for (name in c("cluster", "size", "weight", "loss", "withinss")) {
    x <- setNames(data.frame(c(1, 2, 9), 0), c(name, paste0(".", name)))
    tidied <- generics::tidy(kmeans_clust(x, 1))
    expect_equal(c(tidied[[name]], tidied[[paste0(".", name)]]), c(4, 0))
    expect_true(paste0("..", name) %in% names(tidied))
  }
  leaning <- expectile_clust(data.frame(index_a = c(1, 2, 9), a = 0), 1)
  tidied <- generics::tidy(leaning)
  expect_equal(c(tidied$index_a, tidied$.index_a), c(leaning$centers[1], leaning$indices[2]))
  expect_named(
    generics::tidy(kmeans_clust(cbind(1:3, b = 1, b = 2), 1))[5:7], c("x1", "b", "b.1")
  )

  augmented <- generics::augment(kmeans_clust(data.frame(.loss = c(1, 2, 9)), 1))
  expect_equal(as.list(augmented[-2]), list(.loss = c(1, 2, 9), ..loss = c(9, 4, 25)))
})

test_that("augment takes any matrix that a fit takes", {
  skip_if_not_installed("generics")
  skip_if_not_installed("Matrix")
  x <- cbind(a = c(p = 0, q = 0, r = 6, s = 6), b = c(0, 1, 0, 1))
  expected <- generics::augment(kmeans_clust(x, 2, seed = 1))
  for (form in list(Matrix::Matrix(x, sparse = TRUE), Matrix::Matrix(x), as.table(x))) {
    fit <- kmeans_clust(form, 2, seed = 1)
    expect_identical(generics::augment(fit), expected)
    expect_identical(generics::augment(fit, form), expected)
    expect_identical(generics::augment(fit, newdata = form), expected)
  }
})
