kind <- rep(1:2, 12)
steps <- 1:60
ripples <- t(sapply(seq_along(kind), function(i) sin(0.4 * kind[i] * steps + i)))
delays <- seq(-10, 10, length.out = 24)
bumps <- t(sapply(seq_along(kind), function(i) (3 - 2 * kind[i]) * dnorm(steps, 30 + delays[i], 3)))
dimnames(ripples) <- dimnames(bumps) <- list(paste0("s", seq_along(kind)), NULL)
records <- data.frame(
  who = rownames(bumps)[row(bumps)], day = as.Date("2024-01-01") + c(col(bumps)),
  ripple = c(ripples), bump = c(bumps)
)

test_that("a fit of features predicts from raw series, after saving too", {
  features <- series_features(ripples, n_filters = 16)
  expect_output(print(features), "24 series, as 64 features")
  fit <- kmeans_clust(features, 2, seed = 1)
  expect_same_partition(unname(fit$cluster), kind)
  file <- tempfile()
  save_model(fit, file)
  ragged <- list(s1 = ripples[1, 1:45], s2 = c(ripples[2, ], NA, 0))
  for (model in list(fit, load_model(file), unserialize(serialize(fit, NULL)))) {
    expect_identical(predict(model, ripples), fit$cluster)
    expect_identical(predict(model, ragged), fit$cluster[1:2])
  }
  expect_identical(predict(fit, features[c("s4", "s1")]), fit$cluster[c(4, 1)])
  expect_refusal(predict(fit, list(brief = 1:5)), "shape", "curve 1 (\"brief\") is too short")
  expect_refusal(evaluate_curves(fit), "unsupported", "typical_series()")
})

test_that("channels come as an array, a list or a formula, and are matched by name", {
  both <- list(ripple = ripples, bump = bumps)
  for (learn in list(smooth_curves, function(...) series_features(..., n_filters = 8))) {
    long <- learn(cbind(ripple, bump) ~ day | who, data = records)
    forms <- list(
      learn(simplify2array(both)), learn(list(ripple = ripples, bump = bumps[24:1, ])),
      learn(records, id = "who", time = "day", value = c("ripple", "bump"))
    )
    for (form in forms) expect_equal(as.matrix(form), as.matrix(long), tolerance = 1e-6)
    fit <- kmeans_clust(long, 2, seed = 1)
    expect_identical(predict(fit, records[4:1]), fit$cluster)
    expect_identical(predict(fit, rev(both), grid = unique(records$day)), fit$cluster)
    expect_identical(predict(fit, long[3:2]), fit$cluster[3:2])
    file <- tempfile()
    save_model(fit, file)
    renamed <- stats::setNames(records, c("id", "t", "ripple", "bump"))[4:1]
    expect_identical(predict(load_model(file), renamed), fit$cluster)
    expect_refusal(predict(fit, records[1:3]), "shape", "no column \"bump\"")
    expect_refusal(learn(list(ripples, bumps[-5, ])), "shape", "\"s5\" is in channel 1")
    expect_refusal(learn(list(unname(ripples), unname(bumps[-5, ]))), "shape", "curve 24 is not")
  }
  scaled <- smooth_curves(cbind(ripple, tall = 1000 * bump) ~ day | who, data = records)
  expect_equal(evaluate_curves(scaled)[, , "tall"], 1000 * evaluate_curves(smooth_curves(
    bump ~ day | who, data = records
  ))[, ], tolerance = 1e-6)
})

test_that("levels and scales are removed, and shifts are results", {
  cities <- exp(seq_along(kind) / 3) * (1 + bumps)
  aligned <- smooth_curves(cities, remove = "level_and_scale", align = TRUE)
  expect_same_partition(unname(kmeans_clust(aligned, 2, seed = 1)$cluster), kind)
  expect_equal(unname(aligned$shifts), delays - ave(delays, kind), tolerance = 0.02)
  expect_identical(aligned["s7"]$shifts, aligned$shifts[7])
  expect_lte(max(abs(smooth_curves(bumps, align = TRUE, max_shift = 2)$shifts)), 2 + 1e-9)
  expect_null(smooth_curves(bumps)$shifts)
  expect_refusal(smooth_curves(bumps, max_shift = 2), "argument", "`align = TRUE`")
})

test_that("the typical series are found and drawn", {
  lines <- outer(c(a = 0, b = 1, c = 1.5, d = 50), 1:10, "+")
  fit <- kmeans_clust(smooth_curves(lines), 2, init_rows = c(1, 4))
  expected <- data.frame(
    cluster = factor(c(1, 1, 2)), rank = c(1L, 2L, 1L), id = c("b", "c", "d"),
    position = c(2L, 3L, 4L)
  )
  expect_identical(typical_series(fit, n = 2), expected)

  grDevices::pdf(NULL)
  on.exit(grDevices::dev.off())
  features <- series_features(cbind(ripple, bump) ~ day | who, data = records, n_filters = 8)
  curves <- smooth_curves(list(ripples, bumps), align = TRUE)
  fits <- list(kmeans_clust(features, 2, seed = 1), expectile_clust(curves, 2, seed = 1))
  for (drawn in c(list(features, curves), fits)) expect_silent(plot(drawn))
  expect_silent(plot(fits[[2]], type = "series"))
  expect_identical(graphics::par("mfrow"), c(1L, 1L))

  skip_if_not_installed("ggplot2")
  bold <- ggplot2::layer_data(ggplot2::autoplot(fits[[1]]), 2)
  first <- typical_series(fits[[1]], n = 1)$id
  expect_equal(bold$y, c(t(ripples[first, ]), t(bumps[first, ])))
  expect_identical(nlevels(ggplot2::layer_data(ggplot2::autoplot(fits[[2]]))$PANEL), 2L)
})
