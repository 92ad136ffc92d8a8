# The arguments of each low-level drawing call that `code` makes, named after its routine.
drawn <- function(code) {
  pdf(NULL)
  on.exit(dev.off())
  dev.control("enable")
  testthat::expect_silent(code)
  calls <- lapply(recordPlot()[[1]], function(entry) as.list(entry[[2]]))
  setNames(lapply(calls, `[`, -1), vapply(calls, function(call) toString(call[[1]]$name), ""))
}

has_series <- function(calls, x, y) {
  matches <- function(args) isTRUE(all.equal(unname(c(args[[1]]$x, args[[1]]$y)), unname(c(x, y))))
  any(vapply(calls[names(calls) == "C_plotXY"], matches, NA))
}

test_that("points are drawn with centres, and arrows along the indices", {
  fit <- expectile_clust(geyser, 2, seed = 1)
  calls <- drawn(plot(fit, main = "Geyser", xlab = "Minutes"))
  expect_true(has_series(calls, geyser[, 1], geyser[, 2]))
  expect_true(has_series(calls, fit$centers[, 1], fit$centers[, 2]))
  ends <- do.call(cbind, calls$C_arrows[1:4])
  arrows <- ends[, 3:4] - ends[, 1:2]
  expect_equal(unname(0.5 * arrows / sqrt(rowSums(arrows^2))), unname(fit$indices))
  expect_identical(calls$C_title[c(1, 3, 4)], list("Geyser", "Minutes", "waiting"))
  expect_length(drawn(plot(expectile_clust(geyser, 2, 0)))$C_arrows[[1]], 0)
})

test_that("a key says what the arrows mean, where there are any", {
  expect_match(drawn(plot(expectile_clust(geyser, 2)))$C_mtext[[1]], "tail lies the opposite way")
  expect_null(drawn(plot(kmeans_clust(geyser, 2)))$C_mtext)
})

test_that("components are taken in the fit's geometry", {
  weights <- c(100, 1, 0.01, 4)
  gram <- solve(cov(flowers))
  gram <- (gram + t(gram)) / 2 + diag(1:4)
  fits <- list(
    kmeans_clust(flowers, 3, geometry_weights = weights),
    load_model(save_model(kmeans_clust(flowers, 3, geometry_gram = gram), tempfile())),
    kernel_kmeans_clust(flowers, 3, rbf_kernel("median"), geometry_weights = weights)
  )
  roots <- list(diag(sqrt(weights)), t(chol(gram)), diag(sqrt(weights)))
  for (i in seq_along(fits)) {
    points <- drawn(plot(fits[[i]], flowers))
    points <- points[names(points) == "C_plotXY"][[2]][[1]]
    scores <- unname(prcomp(flowers %*% roots[[i]])$x[, 1:2])
    expect_equal(abs(cbind(points$x, points$y)), abs(scores))
  }
})

test_that("pairs and profiles show the columns", {
  fit <- expectile_clust(flowers, 3, seed = 1)
  calls <- drawn(pairs(fit, columns = c("Petal.Width", "Sepal.Length")))
  expect_true(has_series(calls, flowers[, 1], flowers[, 4]))
  expect_true(has_series(calls, fit$centers[, 4], fit$centers[, 1]))
  expect_refusal(pairs(fit, columns = 5:6), "shape", "Petal.Width")

  standard <- scale(flowers) * sqrt(150 / 149)
  calls <- drawn(plot(fit, type = "profiles"))
  expect_true(has_series(calls, 1:4, colMeans(standard[fit$cluster == 2, ])))
})

test_that("a plot takes one panel of the caller's layout", {
  fit <- expectile_clust(flowers, 3, "auto", seed = 1)
  swept <- sweep_k(geyser, 1:3, kmeans_clust, n_fits = 2)
  calls <- drawn({
    par(mfrow = c(2, 2))
    plot(fit)
    plot(fit, type = "radius")
    plot(swept)
    place <- par("mfg")
  })
  expect_identical(place, c(2L, 1L, 2L, 2L))
  expect_true(has_series(calls, 1:3, swept$silhouette))
})

test_that("autoplot shows what plot does", {
  skip_if_not_installed("ggplot2", "3.4.0")
  layer <- function(number, ...) {
    picture <- ggplot2::autoplot(...)
    expect_silent(ggplot2::ggplot_build(picture))$data[[number]]
  }
  fit <- expectile_clust(geyser, 2, "auto", seed = 1)
  points <- layer(1, fit)
  expect_equal(cbind(points$x, points$y), unname(geyser))
  expect_same_partition(points$colour, fit$cluster)
  arrows <- with(layer(2, fit), cbind(xend - x, yend - y))
  expect_equal(fit$index_radius * arrows / sqrt(rowSums(arrows^2)), unname(fit$indices))
  cells <- layer(1, fit, type = "regions")
  expect_same_partition(cells$fill, predict(fit, cbind(cells$x, cells$y)))
  expect_setequal(layer(3, fit, type = "radius")$y, fit$radius_profile$criterion)

  wide <- kmeans_clust(flowers, 3, seed = 1)
  expect_equal(layer(1, wide)$x, unname(prcomp(flowers)$x[, 1]))
  expect_equal(nrow(layer(1, wide, type = "pairs")), 6 * 150)
  expect_setequal(layer(3, wide, type = "curves")$y, wide$centers)
  expect_equal(nrow(layer(3, wide, type = "profiles")), 3 * 4)
  swept <- sweep_k(geyser, 2:4, kmeans_clust, n_fits = 2)
  expect_equal(layer(3, swept)$y, c(swept$objective, swept$silhouette, swept$stability))
})

test_that("the legend takes the empty corner", {
  three_corners <- rbind(c(0, 0), c(0, 1), c(1, 1))
  box <- drawn(plot(kmeans_clust(three_corners, 2)))$C_rect
  expect_gt(box[[1]], 0.5)
  expect_lt(box[[2]], 0.5)
  expect_null(drawn(plot(kmeans_clust(three_corners, 2), legend = NULL))$C_rect)
})

test_that("other shapes of data are brought into the plane", {
  scores <- prcomp(flowers)$x
  expect_true(has_series(drawn(plot(expectile_clust(flowers, 3), iris)), scores[, 1], scores[, 2]))
  line <- expectile_clust(faithful$waiting, 2)
  expect_true(has_series(drawn(plot(line)), faithful$waiting, line$cluster))

  gram <- kernel_kmeans_clust(tcrossprod(geyser), 2, precomputed_kernel())
  expect_true(has_series(drawn(plot(gram, geyser)), geyser[, 1], geyser[, 2]))
  expect_refusal(plot(gram), "argument", "coordinates")
})

test_that("regions are coloured as predict labels them", {
  fits <- list(expectile_clust(geyser, 3), kernel_expectile_clust(rings(20), 2, rbf_kernel()))
  for (fit in fits) {
    colours <- c("red", "green", "blue")[seq_along(fit$size)]
    calls <- drawn(plot(fit, type = "regions", col = colours))
    pixels <- as.matrix(calls$C_raster[[1]])
    box <- unlist(calls$C_raster[2:5])
    share <- (seq_len(nrow(pixels)) - 0.5) / nrow(pixels)
    middles <- expand.grid(box[1] + share * (box[3] - box[1]), box[4] + share * (box[2] - box[4]))
    strongest <- max.col(t(col2rgb(c(t(pixels)))))
    expect_equal(strongest, predict(fit, unname(as.matrix(middles))))
    expect_length(which(names(calls) == "C_contour"), length(fit$size))
  }
  expect_refusal(plot(kmeans_clust(flowers, 3), type = "regions"), "shape", "2 columns")
})

test_that("curves are drawn on their grid with their centres", {
  grid <- c(0, 1, 3, 7)
  fit <- expectile_clust(flowers, 3)
  calls <- drawn(plot(fit, type = "curves", grid = grid))
  expect_true(has_series(calls, grid, flowers[150, ]))
  expect_true(has_series(calls, grid, fit$centers[3, ]))
  kernel_fit <- kernel_kmeans_clust(flowers, 3, rbf_kernel())
  expect_true(has_series(drawn(plot(kernel_fit, type = "curves")), 1:4, flowers[150, ]))
})

test_that("the radius profile and the sweep are drawn, and the layout restored", {
  fit <- expectile_clust(flowers, 3, "auto", seed = 1)
  profile <- fit$radius_profile[order(fit$radius_profile$radius), ]
  expect_true(has_series(drawn(plot(fit, type = "radius")), profile$radius, profile$criterion))
  expect_refusal(plot(kmeans_clust(flowers, 3), type = "radius"), "argument", "\"auto\"")

  swept <- sweep_k(geyser, 1:3, kmeans_clust)
  calls <- drawn({
    plot(swept)
    layout <- par("mfrow")
  })
  for (name in c("objective", "silhouette", "stability")) {
    expect_true(has_series(calls, 1:3, swept[[name]]))
  }
  expect_identical(layout, c(1L, 1L))
})

test_that("a type may be abbreviated, unless that is ambiguous", {
  fit <- kmeans_clust(geyser, 2)
  expect_identical(drawn(plot(fit, type = "po")), drawn(plot(fit)))
  expect_refusal(plot(fit, type = "p"), "argument", "\"profiles\"")
  expect_refusal(plot(fit, type = "pie"), "argument", "\"pairs\"")
})

test_that("outliers are grey, and rows with holes are drawn where they are filled", {
  x <- rbind(corners, c(NA, 0.5), c(90, 90))
  fit <- kmeans_clust(x, 2, trim = 0.17, missing = "allow", init_rows = c(1, 3))
  calls <- drawn(plot(fit, col = c("red", "blue")))
  expect_true(has_series(calls, fill_missing(fit)[, 1], x[, 2]))
  colours <- calls[names(calls) == "C_plotXY"][[2]][[5]]
  expect_identical(colours[c(1, 3, 6)], c("red", "blue", outlier_colour))
  for (type in c("regions", "pairs", "profiles", "curves")) drawn(plot(fit, type = type))

  skip_if_not_installed("ggplot2", "3.4.0")
  expect_identical(ggplot2::layer_data(ggplot2::autoplot(fit))$colour[6], outlier_colour)
})

test_that("a mixture's contours hold their shares of the rows", {
  for (x in list(geyser, flowers)) {
    fit <- mixture_clust(x, 2, seed = 1)
    calls <- drawn(plot(fit, type = "density"))
    contours <- calls$C_contour
    points <- calls[names(calls) == "C_plotXY"][[2]][[1]]
    heights <- contours[[3]][cell_numbers(cbind(points$x, points$y), contours[[1]], contours[[2]])]
    expect_equal(colMeans(outer(heights, contours[[4]], ">")), contour_shares, tolerance = 0.05)
    peak <- arrayInd(which.max(contours[[3]]), dim(contours[[3]]))
    centers <- calls[names(calls) == "C_plotXY"][[3]][[1]]
    expect_lt(min(abs(centers$x - contours[[1]][peak[1]])), 0.3)
  }
  expect_refusal(plot(kmeans_clust(geyser, 2), type = "density"), "unsupported")
})

test_that("a mixture's uncertainty, criterion and line of density are drawn", {
  fit <- mixture_clust(faithful$waiting, 1:3, seed = 1)
  expect_true(has_series(drawn(plot(fit, type = "criterion")), 1:3, fit$k_profile$criterion))
  calls <- drawn(plot(fit, type = "uncertainty"))
  expect_equal(cor(calls[names(calls) == "C_plotXY"][[2]][[7]], fit$uncertainty), 1)
  along <- even_side(faithful$waiting)
  heights <- predict(fit, along, "density")
  expect_true(has_series(drawn(plot(fit, type = "density")), along, heights))

  skip_if_not_installed("ggplot2", "3.4.0")
  layer <- function(...) ggplot2::layer_data(ggplot2::autoplot(...))
  expect_equal(layer(fit, type = "density")$y, heights)
  expect_equal(cor(layer(fit, type = "uncertainty")$size, fit$uncertainty), 1)
  expect_length(unique(layer(mixture_clust(geyser, 2), type = "density")$level), 4)
})

test_that("smoothed curves are drawn with each centre and the way to its tail", {
  chicks <- smooth_curves(weight ~ Time | Chick, data = ChickWeight)
  fit <- expectile_clust(chicks, 2, seed = 1)
  days <- seq(0, 21, length.out = 101)
  calls <- drawn(plot(fit))
  expect_true(has_series(calls, days, evaluate_curves(chicks, days)[50, ]))
  expect_true(has_series(calls, days, evaluate_curves(fit, days)[2, ]))
  expect_true(has_series(drawn(plot(chicks)), days, evaluate_curves(chicks, days)[1, ]))
  lines <- curves_of(fit, scene_of(fit, NULL, "curves"), NULL)[[1]]
  expect_true(has_series(calls, days, lines$tails[1, ]))
  expect_equal(cor((lines$tails - lines$bold)[1, ], evaluate_curves(fit, days, "indices")[1, ]), -1)
})

test_that("regions with a flat loss are drawn without a word", {
  skip_if_not_installed("ggplot2")
  fit <- kernel_kmeans_clust(rings(200), 2, neighbors_kernel())
  drawn(plot(fit, type = "regions"))
  expect_silent(ggplot2::ggplot_build(ggplot2::autoplot(fit, type = "regions")))
})

test_that("a curve is drawn only from its first measurement to its last", {
  chicks <- as.data.frame(ChickWeight)
  chicks <- chicks[chicks$Time >= ifelse(chicks$Chick == 2, 6, 0), ]
  chicks <- chicks[chicks$Chick != 3 | chicks$Time == 8, ]
  spans <- unname(sapply(split(chicks$Time, match(chicks$Chick, unique(chicks$Chick))), range))
  curves <- smooth_curves(weight ~ Time | Chick, data = chicks)
  fit <- kmeans_clust(curves, 2)
  for (calls in list(drawn(plot(curves)), drawn(plot(fit)), drawn(plot(fit, chicks)))) {
    lines <- lapply(calls[names(calls) == "C_plotXY"][1 + 1:50], `[[`, 1)
    expect_equal(unname(sapply(lines, function(line) range(line$x[!is.na(line$y)]))), spans)
  }
  early <- smooth_curves(replace(matrix(sin(1:40), 4), cbind(2, 7:10), NA))
  calls <- drawn(plot(early))
  expect_equal(range(calls[names(calls) == "C_plotXY"][[3]][[1]]$x), c(1, 6))

  skip_if_not_installed("ggplot2")
  lines <- ggplot2::layer_data(ggplot2::autoplot(fit), 1)
  expect_equal(unname(sapply(split(lines$x, lines$group), range)), spans)
})

test_that("a silhouette and a description are drawn from their numbers", {
  fit <- kmeans_clust(flowers, 3, seed = 1)
  widths <- sort(silhouette_widths(fit)[fit$cluster == 1], decreasing = TRUE)
  bars <- drawn(plot(fit, type = "silhouette"))$C_polygon
  expect_equal(bars[[1]], c(0, rep(unname(widths), each = 2), 0))
  described <- describe_clusters(fit)
  calls <- drawn(plot(described))
  expect_setequal(calls[names(calls) == "C_plotXY"][[2]][[1]]$x, 100 * described$median_rank)

  skip_if_not_installed("ggplot2", "3.4.0")
  expect_equal(nrow(ggplot2::layer_data(ggplot2::autoplot(fit, type = "silhouette"))), 150)
  medians <- ggplot2::layer_data(ggplot2::autoplot(described), 3)
  expect_setequal(medians$x, 100 * described$median_rank)
})
