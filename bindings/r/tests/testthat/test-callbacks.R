best_response <- function(x, cluster, centers, indices, radius) {
  offsets <- x - centers[cluster, ]
  skew <- rowsum(sqrt(rowSums(offsets^2)) * offsets, cluster)
  -radius * skew / sqrt(rowSums(skew^2))
}

# Each runs `action` inside one kind of callback.
callers <- list(
  progress = function(action) kmeans_clust(geyser, 2, progress = function(done) action()),
  kernel = function(action) kernel_kmeans_clust(geyser, 2, function(x, y) action()),
  matrix = function(action) kernel_matrix(function(x, y) action(), geyser),
  index = function(action) expectile_clust(geyser, 2, index_function = function(...) action()),
  initial = function(action) {
    expectile_clust(
      geyser, 2, index_function = best_response, index_initial = function(...) action()
    )
  },
  tie = function(action) kmeans_clust(geyser, 2, tie_function = function(losses) action()),
  empty = function(action) {
    kmeans_clust(geyser, 2, init_rows = c(1, 1), empty_cluster_function = function(...) action())
  },
  sum = function(action) {
    calls <- 0
    sum <- function(values) if ((calls <<- calls + 1) == 3) action() else values
    kmeans_clust(geyser, 2, ranks = list(rank = 0, size = 1, sum = sum))
  },
  silhouette = function(action) {
    silhouette_widths(flowers, iris$Species, progress = function(done) action())
  },
  stability = function(action) {
    stability(kmeans_clust(geyser, 2), progress = function(done) action())
  }
)

test_that("the best response written in R equals the built-in one", {
  fit_with <- function(...) {
    expectile_clust(flowers, 3, 0.7, solver = "published", init_rows = c(1, 51, 101), ...)
  }
  expected <- fit_with()
  expect_same_fit(fit_with(index_function = best_response), expected, tolerance = 1e-9)
  reversed <- function(...) best_response(...)[, 4:1]
  expect_same_fit(fit_with(index_function = reversed), expected, tolerance = 1e-9)
})

test_that("initial indices that are kept equal fixed directions", {
  directions <- rbind(c(1L, 0L), c(0L, -1L))
  fit_with <- function(...) expectile_clust(geyser, 2, solver = "published", init_rows = 1:2, ...)
  expect_same_fit(
    fit_with(
      index_initial = function(x, cluster, centers, indices, radius) radius * directions,
      index_function = function(x, cluster, centers, indices, radius) indices
    ),
    fit_with(index_directions = directions),
    tolerance = 1e-9
  )
})

test_that("a tie function decides where a row between two centres goes", {
  last_of_equals <- function(losses) max.col(-losses, "last")
  for (method in list(kmeans_clust, expectile_clust)) {
    plain <- method(c(0, 1, 2), 2, init_rows = c(1, 3), tie_break = "lowest")
    expect_equal(plain$cluster, c(1, 1, 2))
    ruled <- update(plain, tie_function = last_of_equals)
    expect_equal(ruled$cluster, c(1, 2, 2))
    expect_equal(update(ruled, max_iter = 50)$cluster, c(1, 2, 2))
  }
})

test_that("an empty cluster goes where its function says", {
  x <- cbind(a = c(0, 1, 150, 151, 300, 301), b = c(5, 7))
  start <- rbind(c(150, 6), c(-9000, 6))
  to_row <- function(row) {
    function(x, cluster, centers, indices) {
      expect_equal(cluster, rep(1, 6))
      expect_equal(centers[2, ], c(a = -9000, b = 6))
      centers[2, ] <- x[row, ]
      list(indices = indices, centers = centers[, c("b", "a")])
    }
  }
  moved <- function(row) kmeans_clust(x, start, empty_cluster_function = to_row(row))$cluster
  expect_equal(moved(1), c(2, 2, 1, 1, 1, 1))
  expect_equal(moved(6), c(1, 1, 1, 1, 2, 2))
})

for (name in names(callers)) {
  test_that(paste("a jump out of the", name, "callback arrives as it left"), {
    run <- callers[[name]]
    condition <- errorCondition("100% mine", class = "mine", payload = 1:3)
    expect_identical(tryCatch(run(function() stop(condition)), mine = identity), condition)
    expect_error(run(function() log("a")), "non-numeric argument")
    expect_identical(callCC(function(leave) run(function() leave("left"))), "left")
    expect_equal(kmeans_clust(corners, 2)$objective, 1)
  })
}

test_that("bad results of callbacks are refused", {
  expect_refusal(callers$kernel(function() NULL), "callback", "pairwise = TRUE")
  expect_refusal(callers$index(function() 1:4), "callback", "2 x 2 matrix")
  expect_refusal(callers$initial(function() matrix("a", 2, 2)), "callback", "`index_initial`")
  expect_refusal(callers$index(function() diag(2)), "callback", "norm")
  expect_refusal(callers$index(function() matrix(NA_integer_, 2, 2)), "callback")
  for (label in list(0, 3, 1.5, NA_real_, "1")) {
    expect_refusal(callers$tie(function() rep(label, nrow(geyser))), "callback", "from 1 to 2")
  }
  expect_refusal(callers$tie(function() 1:2), "callback", "`tie_function`")
  expect_refusal(callers$empty(function() diag(2)), "callback", "list(centers, indices)")
  expect_refusal(callers$empty(function() list(centers = 1, indices = 1)), "callback", "2 x 2")
  expect_refusal(callers$sum(function() NULL), "callback", "`ranks$sum`")
  expect_refusal(kernel_matrix(function_kernel(c, pairwise = TRUE), 1:3), "callback", "one number")
})

test_that("a callback can use the package, and catch its errors", {
  kernel <- function(x, y) {
    try(kmeans_clust(x, 1, progress = stop), silent = TRUE)
    kernel_matrix(rbf_kernel(), x, y)
  }
  expect_same_fit(
    kernel_kmeans_clust(geyser, 2, kernel, init_rows = 1:2),
    kernel_kmeans_clust(geyser, 2, rbf_kernel(), init_rows = 1:2),
    tolerance = 1e-9
  )
})

test_that("failed fits do not keep their copy of the data", {
  skip_if_not(file.exists("/proc/self/status"))
  megabytes <- function() {
    as.numeric(gsub("\\D", "", grep("^VmRSS", readLines("/proc/self/status"), value = TRUE))) / 1024
  }
  x <- waves(250000) # 4 MB, so 50 lost copies are 200 MB
  before <- megabytes()
  for (i in 1:50) try(kmeans_clust(x, 2, n_threads = 2, progress = stop), silent = TRUE)
  expect_lt(megabytes() - before, 100)
})

test_that("progress rises, and the bar appears only once the work is slow", {
  seen <- NULL
  sweep_k(geyser, 2:3, progress = function(done) seen <<- c(seen, done))
  expect_false(is.unsorted(c(0, seen, 1)))
  expect_gt(max(seen), 0.5)

  shown <- function(pause) {
    capture.output(type = "message", geomexp:::with_progress(TRUE, function(report) {
      Sys.sleep(pause)
      report(0.5)
    }))
  }
  expect_length(shown(0), 0)
  expect_match(shown(1.1), "50%.*100%")
})
