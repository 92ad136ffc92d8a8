test_that("a script written for stats::kmeans gives the same numbers", {
  script <- function(cluster) {
    x <- scale(USArrests)
    given <- cluster(x, x[c(1, 2, 15), ], iter.max = 50, nstart = 5, algorithm = "Lloyd")
    line <- cluster(faithful$waiting, c(50, 80), algorithm = "Lloyd")
    searched <- cluster(x, centers = 2, nstart = 25)
    list(
      given[c("cluster", "centers", "size", "withinss", "tot.withinss", "totss", "betweenss")],
      c(fitted(given)), fitted(given, method = "classes"), line$cluster,
      aggregate(USArrests, list(given$cluster), mean), sort(searched$size),
      searched$betweenss / searched$totss, searched$ifault, inherits(searched, "kmeans")
    )
  }
  expect_equal(script(kmeans_clust), script(kmeans))
  expect_output(getS3method("print", "kmeans")(kmeans_clust(corners, 2)), "97.3 %", fixed = TRUE)
  expect_false(inherits(expectile_clust(corners, 2), "kmeans"))
  expect_equal(kmeans_clust(c(0, 4, 50), 2, weights = c(3, 1, 0))$totss, 12)
})

test_that("both spellings of one argument are an error", {
  both <- list(
    list(k = 2, centers = 2), list(k = 2, nstart = 2, n_init = 2),
    list(k = 2, iter.max = 2, max_iter = 2), list(centers = corners, init_centers = corners)
  )
  for (args in both) {
    expect_refusal(do.call(expectile_clust, c(list(corners), args)), "option", "give only one")
  }
  expect_refusal(kmeans_clust(corners, 2, nstart = 0), "option", "`nstart`")
  expect_refusal(kmeans_clust(corners, 2, algorithm = "MacQueen"), "option", "Lloyd")
  expect_identical(kmeans_clust(corners, 2, algorithm = "L")$settings$options$n_refine$value, 0)
  expect_refusal(kmeans_clust(corners), "argument", "`k`")
  expect_refusal(kmeans_clust(faithful$waiting, 2:5), "argument", "`k`")
  expect_warning(kmeans_clust(c(0, 2, 3, 10, 11), centers = c(0, 2), iter.max = 1), "converge")
})

test_that("a formula gives the fit of its columns, and is applied to new data", {
  power <- 2
  fit <- expectile_clust(
    ~ log(Sepal.Width) + scale(Petal.Length) + I(Petal.Width^power), data = iris, k = 3, seed = 1
  )
  columns <- cbind(log(flowers[, 2]), scale(flowers[, 3]), flowers[, 4]^2)
  expect_same_fit(fit, expectile_clust(columns, 3, seed = 1))
  expect_identical(colnames(fit$centers)[1], "log(Sepal.Width)")
  expect_identical(unname(predict(fit, iris[101:150, 5:2])), fit$cluster[101:150])
  expect_identical(predict(fit, flowers[120, ]), fit$cluster[120])
  expect_identical(unname(predict(fit, fit$centers)), 1:3)
  expect_equal(silhouette_widths(fit), silhouette_widths(columns, fit))
  expect_equal(unname(fitted(fit) + residuals(fit)), columns)
  Sepal.Width <- 1:150 # nolint: object_name_linter. It must not stand in for the column.
  expect_refusal(predict(fit, iris[-2]), "shape", "no column \"Sepal.Width\"")

  rest <- kmeans_clust(~ . - Species, data = iris, k = 3, seed = 1)
  expect_same_fit(rest, kmeans_clust(flowers, 3, seed = 1))
  expect_identical(predict(rest, flowers), rest$cluster)
  weighted <- kmeans_clust(~ a, data = list(a = c(0, 4), w = c(3, 1)), k = 1, weights = w)
  expect_equal(c(weighted$centers), 1)
  expect_identical(
    sweep_k(~ . - Species, 2:3, data = iris, seed = 1, n_fits = 2, keep_data = FALSE),
    sweep_k(flowers, 2:3, seed = 1, n_fits = 2)
  )
})

test_that("a fit keeps what its formula names as it was, and nothing else from around it", {
  fit_of <- function(n) {
    data <- data.frame(a = seq_len(n), b = sin(seq_len(n)))
    shift <- 3
    fit <- kmeans_clust(~ log(a + shift) + b, data = data, k = 2, n_init = 1)
    shift <- 1000
    fit
  }
  fit <- fit_of(50)
  expect_equal(c(predict(fit, list(a = 1, b = 0), "coordinates")), c(log(4), 0))
  bytes <- function(fit) length(serialize(slim_model(fit), NULL))
  expect_identical(bytes(fit_of(2000)), bytes(fit))

  times <- 5
  twice <- function(values) 2 * values
  wider <- update(update(fit, ~ . + twice(b)), ~ . + I(times * a))
  expect_equal(c(predict(wider, list(a = 1, b = 1), "coordinates")), c(log(4), 1, 2, 5))
})

test_that("a formula that cannot be clustered is refused", {
  fit_with <- function(formula) kmeans_clust(formula, 2, data = airquality)
  expect_refusal(fit_with(Temp ~ Wind), "argument", "right alone")
  expect_refusal(fit_with(~ Temp * Wind), "argument", "I(a * b)")
  expect_refusal(fit_with(~ Temp + Gust), "shape", "no column \"Gust\"")
  expect_refusal(fit_with(~ Ozone), "not_finite", "NA in row 5")
  expect_refusal(kmeans_clust(~ Temp, airquality, k = 2), "argument", "`data = d`")
  expect_refusal(kmeans_clust(corners, 2, data = airquality), "argument", "formula")
})

test_that("an id column names the rows and is not clustered", {
  data <- data.frame(a = c(0, 1, 10, 11), code = 1e5 * 1:4)
  ids <- c("100000", "200000", "300000", "400000")
  fits <- list(
    kmeans_clust(data, 2, id = "code"), kmeans_clust(as.matrix(data), 2, id = "code"),
    kmeans_clust(~., 2, data = data, id = "code")
  )
  for (fit in fits) {
    expect_equal(fit$objective, 1)
    expect_named(fit$cluster, ids)
    expect_identical(predict(fit, data[4:3, ]), fit$cluster[4:3])
    expect_identical(predict(fit, data["a"]), unname(fit$cluster))
    expect_equal(davies_bouldin(fit, data[c(1, 3, 2, 4), ]), 0.1)
  }
  expect_refusal(kmeans_clust(data, 2, id = "name"), "shape", "no column \"name\"")
})

test_that("update changes what it is given and keeps the rest", {
  fit_with <- function(x = flowers, k = 3, ...) {
    expectile_clust(x, k, ..., geometry_weights = 1:4, weights = 150:1, seed = 5)
  }
  fit <- fit_with(index_radius = "auto", n_init = 2)
  expect_identical(update(fit)$model, fit$model)
  changed <- update(fit, k = 4, index_radius = 0.2, nstart = 3)
  expect_same_fit(changed, fit_with(flowers, 4, 0.2, n_init = 3))
  expect_same_fit(update(fit, 2 * flowers, n_init = NULL), fit_with(2 * flowers, 3, "auto"))
  expect_length(update(kmeans_clust(corners, corners[2:3, ]), k = 3)$size, 3)
  expect_identical(nobs(update(kmeans_clust(flowers, 3), data = flowers[1:9, ])), 9L)

  fit <- kmeans_clust(~ Petal.Width, data = iris, k = 3)
  wider <- update(fit, ~ . + log(Sepal.Width))
  expect_identical(colnames(wider$centers), c("Petal.Width", "log(Sepal.Width)"))
  expect_refusal(update(load_model(save_model(fit, tempfile()))), "unsupported")
})

test_that("weights stay with their rows through update", {
  data <- data.frame(a = c(0, 4, 20), w = c(3, 1, 0), row.names = c("p", "q", "r"))
  center <- function(fit) c(fit$centers)
  by_column <- kmeans_clust(~ a, data = data, k = 1, weights = w / 2)
  expect_equal(center(update(update(by_column), data = data.frame(a = c(8, 0), w = c(1, 7)))), 1)
  expect_equal(center(update(by_column, weights = 3 - w)), 68 / 5)
  expect_equal(center(update(by_column, weights = NULL)), 8)
  expect_refusal(update(by_column, data = data["a"]), "shape", "no column \"w\"")

  for (rows in list(data["a"], data.frame(a = data$a))) {
    by_vector <- kmeans_clust(rows, 1, weights = data$w)
    expect_equal(center(update(by_vector, rows[3:1, , drop = FALSE])), 1)
  }
  named <- kmeans_clust(data["a"], 1, weights = data$w)
  expect_refusal(update(named, c(x = 1, y = 2, z = 3)), "argument", "other rows")
})

test_that("weights are found where lm finds them", {
  d <- data.frame(a = c(0, 1, 10), w = c(1, 1, 8))
  w <- c(1, 1, 1)
  p <- 2
  options <- list(p = 2)
  square <- function(values) values^2
  center <- function(fit) c(fit$centers)
  expected <- unname(coef(lm(a ~ 1, d, weights = w^p)))
  fits <- list(
    kmeans_clust(~a, data = d, k = 1, weights = w^p),
    kmeans_clust(~a, data = as.matrix(d), k = 1, weights = square(w)),
    expectile_clust(~a, data = d, k = 1, index_radius = 0, weights = w^options$p),
    update(kmeans_clust(~a, data = d, k = 1), weights = square(w))
  )
  p <- 5
  for (fit in fits) {
    expect_equal(center(fit), expected)
    expect_equal(center(update(fit, data = data.frame(a = c(0, 10), w = c(1, 3), p = 0))), 9)
  }
  expect_equal(center(update_model(model_from_centers(cbind(a = 0)), d, weights = square(w))),
               expected)
  swept <- sweep_k(~a, 1, kmeans_clust, data = d, weights = square(w))
  expect_equal(swept$objective, fits[[1]]$objective)

  formula <- local({
    hidden <- c(1, 1, 64)
    ~a
  })
  expect_equal(center(kmeans_clust(formula, data = d, k = 1, weights = hidden)), expected)
  inside <- function(rows, power) {
    list(
      kmeans_clust(formula, data = rows, k = 1, weights = w^power),
      kmeans_clust(formula, data = rows, k = 1, weights = rows$w^2),
      kmeans_clust(formula, data = rows, k = 1, weights = w * rows[, "w"])
    )
  }
  for (fit in inside(d, 2)) {
    expect_equal(center(fit), expected)
    expect_equal(center(update(fit, data = d[3:1, ])), expected)
  }
})

test_that("update takes its formula as other models do", {
  fit <- kmeans_clust(~Petal.Width, data = iris, k = 3)
  wider <- list(
    update(fit, formula. = ~ . + Sepal.Width), update(fit, formula = ~ . + Sepal.Width),
    update(fit, . ~ . + Sepal.Width), update(fit, x = ~ . + Sepal.Width)
  )
  for (fit in wider) expect_identical(colnames(fit$centers), c("Petal.Width", "Sepal.Width"))
})

test_that("a formula reads new dates, durations and factors as it read the fit's", {
  data <- data.frame(
    wait = as.difftime(c(60, 120, 600), units = "mins"), day = as.Date("2020-01-01") + c(0, 1, 9),
    size = factor(c("small", "middle", "large"), c("small", "middle", "large"))
  )
  fit <- kmeans_clust(~ as.numeric(wait) + as.numeric(day) + as.numeric(size), data = data, k = 2)
  other <- data.frame(
    wait = as.difftime(c(1, 2, 10), units = "hours"), size = factor(as.character(data$size)),
    day = as.POSIXct(format(data$day), tz = "UTC")
  )
  expect_equal(predict(fit, other, "coordinates"), predict(fit, data, "coordinates"))
})

test_that("a fit whose centres were changed does not predict from the old ones", {
  fit <- kmeans_clust(geyser, 2)
  renamed <- fit
  rownames(renamed$centers) <- c("short", "long")
  renamed$note <- "mine"
  expect_identical(predict(renamed, geyser), fit$cluster)
  moved <- list(fit, fit, fit)
  moved[[1]]$centers[1, ] <- 0
  moved[[2]][["centers"]] <- fit$centers[2:1, ]
  moved[[3]]["centers"] <- list(2 * fit$centers)
  for (fit in moved) {
    expect_refusal(predict(fit, geyser), "argument", "model_from_centers()")
    expect_refusal(save_model(fit, tempfile()), "argument", "`centers`")
  }
})
