# Columns are built by hand as well, so that they are also read with their package not loaded.
as_integer64 <- function(whole) {
  halves <- rbind(as.integer(whole), -(whole < 0))
  bytes <- writeBin(c(halves), raw(), endian = "little")
  structure(readBin(bytes, "double", length(whole), endian = "little"), class = "integer64")
}

spss <- function(values, ...) {
  structure(values, ..., class = c("haven_labelled_spss", "haven_labelled", "vctrs_vctr", "double"))
}

with_unit <- function(values, unit) {
  unit <- structure(list(numerator = unit, denominator = character()), class = "symbolic_units")
  structure(values, units = unit, class = "units")
}

frame_of <- function(...) {
  columns <- list(...)
  structure(columns, class = "data.frame", row.names = c(NA, -NROW(unclass(columns[[1]]))))
}

test_that("logical data are 0 and 1 at any shape", {
  flags <- unname(flowers > rep(colMeans(flowers), each = 150))
  shapes <- list(flags, flags[, 1], flags[, 2, drop = FALSE], flags[c(1, 101), ])
  for (x in shapes) {
    expected <- kmeans_clust(x + 0, 2, seed = 1)
    for (form in list(x, as.data.frame(x), data.frame(m = I(x)))) {
      expect_same_fit(kmeans_clust(form, 2, seed = 1), expected)
    }
  }
  fit <- kmeans_clust(flags, 2, seed = 1)
  expect_identical(predict(fit, flags[150, ]), fit$cluster[150])
  expect_equal(kernel_matrix(linear_kernel(), flags, flags[1, ]), flags %*% flags[1, ])
  expect_equal(expectile_loss(c(TRUE, FALSE), c(0, 0), c(0, 0)), 0.5)
  expect_equal(kmeans_clust(c(0, 2, 50), 1, weights = c(TRUE, TRUE, FALSE))$objective, 2)
  expect_equal(kernel_matrix(function(x, y) outer(x[, 1], y[, 1], "=="), 1:3), diag(3))
  expect_refusal(kmeans_clust(c(TRUE, NA, FALSE), 2), "not_finite", "NA in row 2")
  expect_refusal(kmeans_clust(corners, TRUE), "argument", "`k`")
  skip_if_not_installed("Matrix")
  # It stays sparse, so its terms are added in another order.
  expect_same_fit(kmeans_clust(Matrix::Matrix(flags, sparse = TRUE), 2, seed = 1), fit, 1e-12)
})

test_that("64-bit integers are read by value in every argument, without bit64", {
  whole <- c(-3, 0, 10, 11)
  input <- list(x = as_integer64(whole), w = as_integer64(1:4), two = as_integer64(2))
  input$frame <- frame_of(a = input$x)
  results <- in_new_process(input = input, list(
    kmeans_clust(input$x, input$two, weights = input$w, seed = input$two)$centers,
    kmeans_clust(~ I(a + 1), data = input$frame, k = 1)$centers,
    quadrature_weights(input$x), rbf_kernel(input$two)$gamma,
    adjusted_rand_index(input$x, 1:4), isNamespaceLoaded("bit64")
  ))
  expect_identical(results[[1]], kmeans_clust(whole, 2, weights = 1:4, seed = 2)$centers)
  expect_equal(c(results[[2]]), 5.5)
  expect_identical(results[-(1:2)], list(quadrature_weights(whole), 2, 1, FALSE))

  columns <- frame_of(m = structure(as_integer64(c(corners)), dim = dim(corners)))
  expect_equal(kmeans_clust(columns, 2)$objective, 1)
})

test_that("bit64's own integers keep their NA, and as labels all their digits", {
  skip_if_not_installed("bit64")
  expect_refusal(kmeans_clust(bit64::as.integer64(c(1, NA, 3)), 2), "not_finite", "NA in row 2")
  expect_equal(c(kmeans_clust(bit64::as.integer64(c(2^40, 2^41)), 1)$centers), 1.5 * 2^40)
  ids <- c("9007199254740992", "9007199254740993")
  expect_equal(misclassification(bit64::as.integer64(ids), c(1, 1)), 0.5)
  named <- kmeans_clust(frame_of(a = 1:2, n = bit64::as.integer64(ids)), 1, id = "n")
  expect_named(named$cluster, ids)
})

test_that("a missing-value code is NA wherever it goes in", {
  values <- c(1, 2, 99, 8, 9)
  forms <- list(spss(values, na_values = 99), spss(values, na_range = c(90, Inf)))
  if (requireNamespace("haven", quietly = TRUE)) {
    forms <- c(forms, list(haven::labelled_spss(values, na_values = 99)))
  }
  fit <- kmeans_clust(values, 2)
  for (x in forms) {
    expect_refusal(kmeans_clust(x, 2), "not_finite", "NA in row 3")
    expect_refusal(kmeans_clust(frame_of(a = 1:5, b = x), 2), "not_finite", "column 2 (\"b\")")
    expect_refusal(kmeans_clust(~ log(b), data = frame_of(b = x), k = 2), "not_finite", "row 3")
    expect_refusal(predict(fit, x), "not_finite", "row 3")
    expect_refusal(median_distance(x), "not_finite", "row 3")
    expect_refusal(adjusted_rand_index(x, 1:5), "not_finite", "row 3")
    expect_error(kmeans_clust(values, 2, weights = x), "weight", class = "geomexp_error")
  }
  expect_same_fit(kmeans_clust(spss(values, na_values = -1), 2, seed = fit$seed), fit)
})

test_that("new data must be in the units of the fit", {
  metres <- frame_of(a = with_unit(c(0, 1, 1000, 1001), "m"))
  kilometres <- frame_of(a = with_unit(1, "km"))
  for (fit in list(kmeans_clust(metres, 2), kmeans_clust(~ sqrt(a), data = metres, k = 2))) {
    expect_identical(predict(fit, metres), fit$cluster)
    expect_identical(predict(fit, data.frame(a = 1000)), fit$cluster[3])
    expect_refusal(predict(fit, kilometres), "argument", "is in \"km\", but \"m\" is needed")
  }
})

test_that("a class that is not known is converted by its own method, or refused by name", {
  refused <- list(
    Sys.Date() + 1:3, Sys.time() + 1:3, as.difftime(1:3, units = "mins"), factor(3:1),
    structure(1:3, class = "packed"), structure(1:3 + 0, class = c("own", "vctrs_vctr", "double"))
  )
  for (column in refused) {
    class <- class(column)[1]
    frame <- frame_of(a = 1:3, b = column)
    expect_refusal(median_distance(frame), "argument", class)
    if (class %in% c("packed", "own")) {
      expect_refusal(kmeans_clust(frame, 2), "argument", class)
      expect_refusal(kmeans_clust(~ a + b, 2, data = frame), "argument", class)
    }
    expect_refusal(kmeans_clust(column, 2), "argument", class)
    expect_refusal(kmeans_clust(1:3, 2, weights = column), "argument", class)
  }
  dates <- frame_of(m = structure(matrix(1:4 + 0, 2), class = "Date"))
  expect_refusal(kmeans_clust(dates, 1), "argument", "Date")

  registerS3method("as.double", "tenths", function(x, ...) unclass(x) / 10)
  expect_equal(c(kmeans_clust(structure(c(10L, 30L), class = "tenths"), 1)$centers), 2)
})
