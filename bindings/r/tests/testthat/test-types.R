row <- 1:120
side <- row %% 2 == 1
customers <- data.frame(
  spend = 10 * side + sin(row),
  plan = factor(ifelse(side, "gold", ifelse(row %% 4 == 0, "basic", "free"))),
  town = c("Aix", "Bonn", "K\u00f6ln")[1 + row %% 3],
  size = ordered(ifelse(side, "large", "small"), c("small", "middle", "large")),
  loyal = side,
  joined = as.Date("2020-01-01") + 400 * side + row %% 17,
  wait = as.difftime(row %% 7, units = "mins")
)
methods <- list(mixture_clust, kmeans_clust, expectile_clust)

test_that("a frame is fitted as it comes, and reported as it was", {
  for (method in methods) {
    fit <- method(customers, 2, seed = 1)
    gold <- fit$cluster[1]
    expect_same_partition(fit$cluster, side)
    expect_identical(unname(fit$column_types), c(
      "continuous", "unordered", "unordered", "ordered", "binary", "date", "duration"
    ))
    shares <- prop.table(table(fit$cluster, customers$plan), 1)
    expect_equal(fit$level_shares$plan, unclass(shares), ignore_attr = "dimnames")
    expect_identical(colnames(fit$level_shares$plan), colnames(shares))
    expect_identical(lapply(fit$prototypes, class), lapply(customers, class))
    expect_identical(as.character(fit$prototypes$plan[gold]), "gold")
    expect_lt(abs(fit$prototypes$joined[gold] - mean(customers$joined[side])), 4)
    expect_output(print(summary(fit)), "2021-02-.*gold")
    expect_s3_class(tidy.geomexp_fit(fit)$joined, "Date")
    expect_gt(mean(silhouette_widths(fit, customers)), 0.3)
    expect_identical(stability(fit, n_fits = 2)[[1]], 1)
  }
})

test_that("levels go by name and times by their meaning, in the fit and after loading", {
  recast <- transform(
    customers, plan = factor(plan, c("unused", rev(levels(plan)))), town = factor(town),
    joined = as.POSIXct(format(joined), tz = "UTC")
  )
  recast$wait <- as.difftime(60 * (row %% 7), units = "secs")
  for (method in methods) {
    fit <- method(customers, 3, seed = 1)
    expect_identical(method(recast, 3, seed = 1)$row_losses, fit$row_losses)
    loaded <- load_model(save_model(fit, tempfile()))
    expect_identical(predict(loaded, recast[7:1], "losses"), predict(fit, type = "losses"))
    expect_identical(loaded$level_shares, fit$level_shares)
    expect_refusal(predict(fit, transform(customers, joined = 1)), "argument", "dates")
  }
})

test_that("a level that the fit did not see is a hole, and is counted", {
  fit <- mixture_clust(customers, 2, seed = 1)
  new <- transform(customers[1:3, ], plan = c("trial", "trial", "gold"))
  holed <- transform(new, plan = c(NA, NA, "gold"))
  expect_identical(predict(fit, new, "log_density"), predict(fit, holed, "log_density"))
  expect_identical(unseen_levels(fit, new), c(plan = 2L, town = 0L, size = 0L, loyal = 0L))
  expect_identical(fill_missing(fit, new), new)
  hard <- kmeans_clust(customers, 2, seed = 1)
  expect_identical(unname(predict(hard, new)), hard$cluster[1:3])
  empty <- as.data.frame(lapply(customers, function(column) NA))
  expect_equal(c(predict(fit, empty, "prob")), fit$shares)
  expect_refusal(predict(update(fit, missing = "error"), holed), "not_finite", "\"plan\"")
})

test_that("holes are filled, and rows are drawn, in each column's own class", {
  holed <- customers
  for (j in seq_along(holed)) holed[2 * j - 1, j] <- NA
  for (method in methods) {
    filled <- fill_missing(method(holed, 2, seed = 1, missing = "allow"))
    expect_identical(lapply(filled, attributes), lapply(customers, attributes))
    expect_identical(filled[c("plan", "size", "loyal")], customers[c("plan", "size", "loyal")])
    expect_lt(max(abs(filled$joined - customers$joined)), 17)
  }
  fit <- mixture_clust(holed, 2, seed = 1)
  drawn <- simulate(fit, 50, seed = 1)
  expect_identical(lapply(drawn, class), lapply(customers, class))
  expect_identical(unname(predict(fit, drawn)), attr(drawn, "cluster"))
})

test_that("the caller overrules a type, and an id is refused by name", {
  zips <- data.frame(zip = rep(c(10, 11, 90), 4))
  fit <- kmeans_clust(zips, 3, column_types = c(zip = "unordered"))
  expect_identical(colnames(fit$level_shares$zip), c("10", "11", "90"))
  expect_identical(predict(fit, data.frame(zip = c("90", "10"))), fit$cluster[c(3, 1)])
  expect_identical(update(fit)$model, fit$model)
  overruled <- function(...) kmeans_clust(customers, 2, column_types = c(...))
  expect_refusal(overruled(zip = "count"), "shape", "\"zip\"")
  expect_refusal(overruled(town = "ordered"), "argument", "no order")
  expect_refusal(overruled(spend = "count"), "argument", "whole")
  named <- cbind(customers, name = paste0("c", row))
  expect_refusal(mixture_clust(named, 2), "argument", "(\"name\") of x has 120 different values")
  expect_named(mixture_clust(named, 2, id = "name")$cluster, named$name)
})

test_that("a frame goes through formulas, starts, updates and plots", {
  fit <- kmeans_clust(~ plan + log(spend + 2), 2, data = customers, seed = 1)
  expect_identical(predict(fit, customers), fit$cluster)
  start <- transform(customers[2:1, ], plan = as.character(plan))
  expect_identical(kmeans_clust(customers, start)$cluster, 1L + side)
  first <- mixture_clust(customers[1:60, ], 2, seed = 1)
  updated <- update_model(first, transform(customers[61:120, ], town = "Aix"))
  expect_equal(unname(updated$level_shares$town[1, ]), c(4, 1, 1) / 6)
  grDevices::pdf(NULL)
  on.exit(grDevices::dev.off())
  expect_no_error(plot(first, data = customers))
  expect_no_error(plot(expectile_clust(customers, 2)))
})

test_that("ranks that meet different levels agree on one model", {
  skip_on_os("windows")
  sorted <- transform(customers[order(side), ], plan = as.character(plan))
  fits <- on_two_ranks(function(ranks) {
    mixture_clust(sorted[60 * ranks$rank + 1:60, ], 2, seed = 1, ranks = ranks)
  })
  whole <- mixture_clust(sorted, 2, seed = 1)
  for (fit in fits) {
    expect_equal(fit$level_shares, whole$level_shares)
    expect_equal(fit$log_likelihood, whole$log_likelihood)
  }
})
