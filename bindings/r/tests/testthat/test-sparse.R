skip_if_not_installed("Matrix")

counts <- rbind(p = c(1, 1, 0, 0), q = c(9, 9, 0, 0), r = c(0, 0, 3, 4), s = c(0, 0, 6, 8), t = 0)
colnames(counts) <- c("ball", "goal", "vote", "law")
by_columns <- Matrix::Matrix(counts, sparse = TRUE)

by_cosine <- function(x, ...) kmeans_clust(x, 2, metric = "cosine", init_rows = c(1, 3), ...)

test_that("every form gives the directions, and a row of zeros no cluster", {
  forms <- lapply(c("RsparseMatrix", "TsparseMatrix"), methods::as, object = by_columns)
  for (x in c(list(counts, by_columns), forms)) {
    fit <- by_cosine(x)
    expect_identical(fit$cluster, c(p = 1L, q = 1L, r = 2L, s = 2L, t = 0L))
    expect_equal(unname(fit$centers), rbind(c(1, 1, 0, 0) / sqrt(2), c(0, 0, 0.6, 0.8)))
    expect_identical(colnames(fit$centers), colnames(counts))
    expect_identical(predict(fit, x[, 4:1]), fit$cluster)
  }
  expect_same_fit(by_cosine(by_columns > 0), by_cosine(counts > 0), 1e-12)
  expect_output(print(fit), "Outliers, with label 0: 1")
})

test_that("measures and updates are those of the dense copy", {
  set.seed(1)
  x <- rbind(abs(Matrix::rsparsematrix(59, 30, 0.3)), 0)
  dense <- as.matrix(x)
  fit <- by_cosine(x, scale = "tfidf")
  expect_equal(fit$idf, 1 + log(61 / (1 + colSums(dense != 0))))
  expect_equal(silhouette_widths(fit), silhouette_widths(by_cosine(dense, scale = "tfidf")))
  expect_equal(davies_bouldin(x, fit), davies_bouldin(dense, fit))
  expect_same_fit(update_model(fit, x), update_model(fit, dense), 1e-10)
  expect_equal(residuals(fit), dense - unname(fitted(fit)), ignore_attr = TRUE)
  mixtures <- lapply(list(x, dense), mixture_clust, 2, n_components = 2, seed = 1)
  expect_same_fit(mixtures[[1]], mixtures[[2]], 1e-6)
})

test_that("nothing is made dense", {
  n <- 2e5
  x <- Matrix::sparseMatrix(seq_len(n), rep(c(1e5, n), n / 2), x = 1, repr = "R")
  fit <- kmeans_clust(x, 2, seed = 1)
  expect_identical(fit$size, c(100000L, 100000L))
  expect_refusal(residuals(fit), "unsupported", "never made dense")
  expect_refusal(kmeans_clust(x, 2, scale = TRUE), "unsupported", "never made dense")
  x@x[7] <- NA
  expect_refusal(kmeans_clust(x, 2), "not_finite", "row 7, column 100000")
  x@j[5] <- 200000L
  expect_refusal(kmeans_clust(x, 2), "argument", "row 5 of x has a value in column 200001")
})

test_that("the default call finds the topics and their terms", {
  set.seed(1)
  topics <- rep(1:3, 30)
  words <- outer(topics, rep(1:3, each = 50), "==") * rbinom(90 * 150, 1, 0.4)
  words[, 51] <- topics == 2
  x <- Matrix::Matrix(words, sparse = TRUE, dimnames = list(NULL, paste0("w", 1:150)))
  fit <- auto_clust(x, 3, seed = 1)
  expect_equal(adjusted_rand_index(fit$cluster, topics), 1)
  expect_output(print(describe_clusters(fit)), "w51 (in 100% against 33%)", fixed = TRUE)
})
