frame <- function() {
  side <- rep(0:1, 100)
  data.frame(
    noise = 1e6 * sin(1:200), size = replace(20 * side + cos(3 * 1:200), 7, NA),
    kind = factor(c("plain", "fancy")[1 + side]),
    day = as.Date("2020-01-01") + 400 * side + 1:200 %% 9
  )
}

test_that("auto_clust() gives an ordinary fit of the winner, and says why", {
  fit <- auto_clust(rings(100), 2, seed = 1)
  expect_identical(fit$method, "kernel_kmeans")
  expect_same_partition(fit$cluster, rep(1:2, each = 100))
  expect_output(print(fit), "Chose the neighbour graph")
  expect_identical(fit$candidates$candidate[1], "mixture")
  expect_identical(which(fit$candidates$chosen), which.max(fit$candidates$agreement))
  file <- tempfile()
  save_model(fit, file)
  expect_identical(load_model(file)$candidates, fit$candidates)
  expect_identical(predict(load_model(file), rings(100)), fit$cluster)
  expect_identical(update(fit, x = rings(120))$size, c(120L, 120L))

  mixed <- auto_clust(frame(), seed = 1)
  expect_identical(mixed$method, "mixture")
  expect_same_partition(mixed$cluster, rep(1:2, 100))
})

test_that("a description has R's own quartiles and shares, for any columns", {
  fit <- kmeans_clust(scale(iris[1:4]), 3, seed = 1)
  data <- cbind(iris, id = paste0("row", 1:150), noise = 1e9 * sin(1:150))
  data$notes <- as.list(1:150)
  described <- describe_clusters(fit, data)
  expect_setequal(described$column, c(names(iris), "noise"))
  expect_identical(described$column[nrow(described)], "noise")
  expect_false(is.unsorted(-described$importance))
  width <- described[described$column == "Sepal.Width", ]
  expect_s3_class(width, "data.frame", exact = TRUE)
  expect_equal(width$upper, unname(c(tapply(iris$Sepal.Width, fit$cluster, quantile, 0.75))))
  expect_equal(width$overall_median, rep(median(iris$Sepal.Width), 3))
  shares <- prop.table(table(iris$Species, fit$cluster), 2)
  expect_equal(described$share[described$column == "Species"], c(shares))
  expect_output(print(described), "Species = setosa (100% against 33%)", fixed = TRUE)
})

test_that("new rows are predicted, and the summary describes the kept ones", {
  fit <- mixture_clust(~ size + kind + day, data = frame(), k = 2, seed = 1)
  expect_equal(describe_clusters(fit, frame()[11:50, ])$weight[1:2], c(20, 20))
  expect_identical(summary(fit)$description, describe_clusters(fit, frame()))
  expect_output(print(summary(fit)), "late day (2021-02-", fixed = TRUE)
  expect_refusal(describe_clusters(slim_model(fit)), "unsupported", "slim")
})

test_that("typicality finds the strange row, and blame its column", {
  fit <- auto_clust(frame(), 2, seed = 1)
  new <- frame()[c(3, 7, 3), ]
  new$size[3] <- -15
  expect_identical(unname(typicality(fit, new) < 0.01), c(FALSE, FALSE, TRUE))
  expect_identical(names(which.max(blame(fit, new)[3, ])), "size")
})

test_that("evidence tells clusters from pieces, and a sweep can suggest one", {
  set.seed(1)
  one <- matrix(rlnorm(400), ncol = 2)
  expect_output(print(evidence(kmeans_clust(one, 3, seed = 1))), "show no more structure")
  found <- evidence(kmeans_clust(geyser, 2, seed = 1))
  expect_true(found$has_structure && all(found$cluster_stability > 0.95))
  swept <- sweep_k(one, 1:3, kmeans_clust, measures = "silhouette", seed = 1)
  expect_output(print(swept), "Suggested k: 1, by the evidence")
})
