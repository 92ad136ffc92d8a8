times <- seq(0, 2, length.out = 21)
groups <- rep(1:2, 10)
wide <- outer(c(1, -1)[groups] + sin(1:20) / 10, sin(2 * times)) + cos(7 * 1:420) / 50
rownames(wide) <- paste0("s", 1:20)
long <- data.frame(id = rownames(wide), t = rep(times, each = 20), value = c(wide))
curves <- smooth_curves(wide, times)
fit <- expectile_clust(curves, 2, seed = 1)

test_that("values, slopes and the Gram matrix are those of R's splines", {
  basis <- function(at, derivative) splines::splineDesign(curves$knots, at, derivs = derivative)
  at <- c(0.33, 1.7)
  for (derivative in 0:2) {
    expect_equal(evaluate_curves(curves, at, derivative = derivative),
                 curves$coefficients %*% t(basis(at, derivative)), ignore_attr = TRUE)
  }
  fine <- (1:4000 - 0.5) / 2000
  slopes <- smooth_curves(wide, times, derivative = 1)
  expect_equal(slopes$gram, crossprod(basis(fine, 1)) / 2000, tolerance = 1e-4)
  expect_lt(max(abs(evaluate_curves(curves) - wide)), 0.05)
})

test_that("every way to hold the measurements gives the same curves", {
  named <- setNames(long, c("who", "when", "what"))
  forms <- list(
    smooth_curves(long), smooth_curves(long[420:1, ])[rownames(wide)],
    smooth_curves(what ~ when | who, data = named),
    smooth_curves(named, id = "who", time = "when", value = "what"),
    smooth_curves(data.frame(id = rownames(wide), unname(wide)), times),
    smooth_curves(wide[, 21:1], rev(times))
  )
  for (form in forms) expect_equal(form$coefficients, curves$coefficients, tolerance = 1e-6)
  expect_equal(smooth_curves(replace(wide, 30, NA), times)$coefficients,
               smooth_curves(long[-30, ])$coefficients, tolerance = 1e-6)
})

test_that("every clusterer takes curves, and its labels carry the ids", {
  fits <- list(
    fit, kmeans_clust(curves, 2), mixture_clust(curves, 2),
    kernel_kmeans_clust(curves, 2, rbf_kernel("median"))
  )
  for (fit in fits) {
    expect_same_partition(unname(fit$cluster), groups)
    expect_named(fit$cluster, rownames(wide))
    expect_equal(evaluate_curves(fit, what = "means"),
                 rowsum(evaluate_curves(curves), fit$cluster) / 10, ignore_attr = TRUE)
    expect_gt(mean(silhouette_widths(fit)), 0.8)
    expect_output(print(fit), "B-splines from 0 to 2")
  }
  expect_refusal(evaluate_curves(fits[[4]]), "unsupported", "means")
  offsets <- residuals(fits[[2]])
  expect_equal(fits[[2]]$objective, sum(offsets %*% curves$gram * offsets))
  expect_equal(c(suggested_k(sweep_k(curves, 2:3, kmeans_clust, n_fits = 2))), 2)
})

test_that("predict takes raw curves on any times, after saving and loading too", {
  some <- c(2, 7, 11, 18)
  sparse <- long[long$t %in% times[some], ]
  forms <- list(wide, long, sparse, curves, smooth_curves(long, n_basis = 6))
  for (model in list(fit, slim_model(fit), load_model(save_model(fit, tempfile())))) {
    for (form in forms) expect_identical(predict(model, form), fit$cluster)
    expect_identical(predict(model, wide[, some], grid = times[some]), fit$cluster)
  }
  expect_identical(predict(fit, wide[2, ]), unname(fit$cluster[2]))
  expect_identical(predict(fit, smooth_curves(long, lambda = 1)[c(4, 1)]), fit$cluster[c(4, 1)])
  expect_identical(update_model(fit, long)$cluster, fit$cluster)
  expect_identical(update(fit)$model, fit$model)
})

test_that("dates and date-times are days, and mix", {
  start <- as.Date("2020-02-20")
  dated <- smooth_curves(transform(long, t = start + round(10 * t)))
  expect_equal(dated$range, start + c(0, 20))
  noon <- as.POSIXct("2020-02-25 12:00", tz = "UTC")
  values <- evaluate_curves(dated, noon)
  expect_equal(values, evaluate_curves(curves, 0.55), ignore_attr = TRUE, tolerance = 1e-6)
  expect_equal(attr(values, "grid"), noon)
  expect_output(print(kmeans_clust(dated, 2)), "from 2020-02-20 to 2020-03-11")
  expect_error(evaluate_curves(dated, start - 1), "2020-02-19.*from 2020-02-20 to 2020-03-11")
})

test_that("a fault in one curve names it", {
  late <- data.frame(id = c("p", "%s"), t = c(1, 9), value = 0)
  expect_error(predict(fit, late), "curve 2 (\"%s\")", fixed = TRUE, class = "geomexp_error")
  empty <- replace(wide, row(wide) == 3, NA)
  expect_error(smooth_curves(empty), "curve 3 (\"s3\")", fixed = TRUE, class = "geomexp_error")
  expect_refusal(smooth_curves(replace(long, cbind(5, 1), NA)), "not_finite", "no id in row 5")
})

test_that("a table that could be misread is refused", {
  numbered <- data.frame(subject = 1:20, day = long$t, y = long$value)
  expect_refusal(smooth_curves(numbered), "argument", "long or wide")
  expect_refusal(smooth_curves(cbind(id = 1:20, numbered)), "argument", "repeat")
  expect_refusal(smooth_curves(ChickWeight), "argument", "long table")
  expect_refusal(predict(update(fit, smooth_curves(long)), numbered), "shape", "\"value\"")
  expect_refusal(smooth_curves(long[-1]), "argument", "`id`")
  expect_refusal(smooth_curves(long, times), "argument", "`grid`")
  expect_refusal(smooth_curves(wide, 1:3), "shape", "3 times, for 21 columns")
  expect_refusal(smooth_curves(value ~ t, data = long), "argument", "value ~ time | id")
  expect_refusal(predict(kmeans_clust(wide, 2), wide, grid = times), "argument", "`grid`")
})

test_that("augment gives a row for each curve, or joins by id", {
  expect_identical(augment.geomexp_fit(fit)$id, rownames(wide))
  back <- long[420:1, ]
  expected <- factor(unname(fit$cluster[back$id]))
  expect_identical(augment.geomexp_fit(fit, back)$.cluster, expected)
  expect_identical(augment.geomexp_fit(fit, newdata = back)$.cluster, expected)
  expect_identical(augment.geomexp_fit(fit, back["id"])$.cluster, expected)
  expect_refusal(augment.geomexp_fit(fit, transform(long, value = -value)), "argument", "not what")
  expect_refusal(augment.geomexp_fit(fit, data.frame(id = "z")), "argument", "\"z\"")
})

test_that("a loaded model says what to call the columns of a long table", {
  fit <- kmeans_clust(smooth_curves(weight ~ Time | Chick, data = ChickWeight), 2)
  loaded <- load_model(save_model(fit, tempfile()))
  expect_refusal(predict(loaded, ChickWeight), "argument", "\"id\", \"t\" and \"value\"")
  expect_identical(predict(loaded, setNames(ChickWeight[3:1], c("id", "t", "value"))), fit$cluster)
})

test_that("a sweep of a function around a method gives each k its own options", {
  chicks <- smooth_curves(weight ~ Time | Chick, data = ChickWeight)
  growing <- function(x, k, ...) mixture_clust(x, k, n_components = k + 1, ...)
  sweep <- sweep_k(chicks, 1:3, growing, measures = NULL, seed = 1)
  expect_equal(sweep$objective, vapply(1:3, function(k) growing(chicks, k, seed = 1)$objective, 0))
})

test_that("a formula of curves may transform its columns, and does so for new data", {
  scale_of_time <- 2
  shifted <- transform(long, value = exp(value), t = scale_of_time * t)
  logged <- smooth_curves(log(value) ~ t / scale_of_time | toupper(id), data = shifted)
  expect_equal(unname(logged$coefficients), unname(curves$coefficients), tolerance = 1e-6)
  again <- expectile_clust(logged, 2, seed = 1)
  scale_of_time <- 100
  expect_equal(predict(again, shifted, "losses"), predict(again, logged, "losses"))
  expect_identical(augment.geomexp_fit(again, shifted)$.cluster,
                   factor(rep(unname(again$cluster), 21)))
  expect_refusal(predict(again, shifted[c("id", "t")]), "shape", "no column \"value\"")

  standard <- kmeans_clust(smooth_curves(scale(value) ~ t | id, data = long), 2)
  expect_equal(predict(standard, long[long$id == "s1", ], "losses"),
               predict(standard, long, "losses")[1, , drop = FALSE])
})

test_that("times and values in other units are converted, or refused", {
  timed <- function(t) replace(long, "t", list(t))
  hours <- kmeans_clust(smooth_curves(timed(as.difftime(long$t, units = "hours"))), 2)
  expect_equal(predict(hours, timed(as.difftime(60 * long$t, units = "mins")), "losses"),
               predict(hours, type = "losses"))
  expect_refusal(predict(hours, timed(long$t / 100)), "argument", "hours")
  expect_refusal(predict(fit, timed(as.difftime(long$t, units = "hours"))), "argument", "hours")
  expect_refusal(predict(fit, wide, grid = as.difftime(times, units = "mins")), "argument", "mins")

  in_units <- function(data, column, unit) {
    replace(data, column, list(structure(data[[column]], units = unit, class = "units")))
  }
  for (column in c("t", "value")) {
    measured <- kmeans_clust(smooth_curves(in_units(long, column, "h")), 2)
    expect_refusal(predict(measured, in_units(long, column, "s")), "argument", "\"s\"")
  }
  frame <- as.data.frame(wide)
  measured <- kmeans_clust(smooth_curves(in_units(frame, "V2", "kg")), 2)
  expect_refusal(predict(measured, in_units(frame, "V2", "g")), "argument", "\"kg\"")
})

test_that("ids are ids, whatever their type, and none may be missing", {
  expect_identical(rownames(curves[factor(c("s7", "s3"))]), c("s7", "s3"))
  expect_refusal(smooth_curves(data.frame(id = c(1:19, NA), unname(wide))), "not_finite", "row 20")
  years <- `colnames<-`(wide, 2001:2021)
  by_year <- kmeans_clust(smooth_curves(years), 2)
  expect_equal(predict(by_year, years[, 21:1], "losses"), predict(by_year, type = "losses"))
})
