test_that("data in any form give the same fit", {
  whole <- round(10 * flowers)
  expected <- expectile_clust(whole, 3, seed = 1)
  integers <- whole
  storage.mode(integers) <- "integer"
  mixed <- data.frame(whole[, 1:2], integers[, 3:4])
  nested <- data.frame(first = whole[, 1], rest = I(whole[, 2:3]), last = I(cbind(whole[, 4])))
  for (x in list(integers, mixed, nested, unname(whole), ts(whole), as.table(whole))) {
    expect_same_fit(expectile_clust(x, 3, seed = 1), expected)
  }
  expect_identical(
    colnames(kmeans_clust(nested, 2)$centers),
    c("first", "rest.Sepal.Width", "rest.Petal.Length", "last")
  )
  skip_if_not_installed("tibble")
  expect_same_fit(expectile_clust(tibble::as_tibble(mixed), 3, seed = 1), expected)
})

test_that("a vector is one column, and its names are the rows'", {
  fit <- kmeans_clust(c(a = 1L, b = 3L, c = 8L), 2, init_rows = c(1, 3))
  expect_identical(fit$cluster, c(a = 1L, b = 1L, c = 2L))
  expect_identical(predict(fit, c(d = 9, e = 0)), c(d = 2L, e = 1L))
})

test_that("what is not numeric is refused by name", {
  expect_refusal(median_distance(iris), "argument", "column 5 (\"Species\") of `x` is not numeric")
  expect_refusal(kmeans_clust(data.frame(a = 1:3, b = I(list(1, 2, 3))), 2), "argument", "(\"b\")")
  fit <- kmeans_clust(data.frame(a = 1:3, b = 1:3), 2)
  for (column in list(letters[1:3], Sys.Date() + 1:3)) {
    expect_refusal(predict(fit, data.frame(a = 1:3, b = column)), "argument", "(\"b\")")
  }
  for (x in list(NULL, as.matrix(iris), list(1, 2), array(1, c(2, 2, 2)), dist(corners), sum)) {
    expect_refusal(kmeans_clust(x, 1), "argument", "`x` must be a numeric matrix")
  }
})

test_that("empty data are refused", {
  for (x in list(flowers[0, ], flowers[, 0], iris[0], double())) {
    expect_error(kmeans_clust(x, 1), class = "geomexp_error")
  }
})

test_that("a value that is not finite is named with its row and column", {
  for (value in c(NA, NaN, Inf, -Inf)) {
    expect_refusal(
      kmeans_clust(replace(corners, 7, value), 2), "not_finite",
      paste(value, "in row 3, column 2;")
    )
  }
  expect_refusal(kmeans_clust(c(1L, 2L, NA, 9L), 2), "not_finite", "NA in row 3, column 1;")
  arrests <- USArrests
  arrests$Assault[3] <- NA
  expect_refusal(kmeans_clust(arrests, 2), "not_finite", "3 (\"Arizona\"), column 2 (\"Assault\")")
  expect_refusal(predict(kmeans_clust(USArrests, 2), arrests[4:1]), "not_finite", "column 3 (\"As")
})

test_that("options follow the names of the columns", {
  fit_with <- function(...) expectile_clust(flowers, 3, seed = 1, ...)
  start <- flowers[c(1, 51, 101), ]
  weights <- 1 / apply(flowers, 2, var)
  gram <- solve(cov(flowers))
  gram <- (gram + t(gram)) / 2
  mix <- c(2, 4, 1, 3)
  expect_same_fit(fit_with(init_centers = start[, mix]), fit_with(init_centers = unname(start)))
  expect_same_fit(
    fit_with(geometry_weights = weights[mix]), fit_with(geometry_weights = unname(weights))
  )
  expect_same_fit(fit_with(geometry_gram = gram[mix, mix]), fit_with(geometry_gram = unname(gram)))
  expect_refusal(fit_with(geometry_weights = 1:3), "shape", "3 columns, but 4")
  expect_refusal(fit_with(geometry_gram = gram[1:3, ]), "shape", "square")
})

test_that("the loss and the quadrature weights match their formulas", {
  center <- c(3, 6)
  index <- c(0.3, -0.2)
  gram <- rbind(c(2, 0.5), c(0.5, 1))
  offsets <- sweep(geyser, 2, center)
  distances <- sqrt(rowSums(offsets %*% gram * offsets))
  expect_equal(
    expectile_loss(geyser, center, index, geometry_gram = gram),
    distances * (distances + c(offsets %*% gram %*% index)) / 2
  )
  expect_equal(expectile_loss(c(-2, 2), 0, 0.5), c(1, 3))
  expect_equal(expectile_loss(c(3, 4), c(0, 0), c(0.5, 0)), 5 * 6.5 / 2)
  expect_equal(expectile_loss(2, 0, 0.25, geometry_weights = 4), 4 * (4 + 2) / 2)
  expect_refusal(expectile_loss(geyser, 1:3, index), "shape", "`center`")
  expect_refusal(expectile_loss(geyser, geyser, index), "shape", "one row")

  expect_equal(quadrature_weights(c(0L, 1L, 3L, 7L)), c(0.5, 1.5, 3, 2))
  expect_error(quadrature_weights(c(0, 2, 1)), class = "geomexp_error")
})
