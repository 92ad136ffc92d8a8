skip_if_not_installed("parallel")

test_that("mclapply works after a threaded fit", {
  fit_with <- function(n_threads) {
    kmeans_clust(waves(50000), 4, n_init = 2, seed = 1, n_threads = n_threads)$centers
  }
  expected <- fit_with(2)
  job <- parallel::mcparallel(parallel::mclapply(1:2, fit_with, mc.cores = 2))
  expect_identical(collect(job), list(expected, expected))
})

test_that("Ctrl-C stops a fit, and the next one works", {
  ready <- tempfile()
  on.exit(unlink(ready))
  x <- waves(50000)
  job <- parallel::mcparallel({
    outcome <- tryCatch({
      file.create(ready)
      kmeans_clust(x, 4, n_init = 1e6, n_threads = 2, progress = FALSE)
    }, interrupt = function(condition) "interrupted")
    list(outcome, kmeans_clust(corners, 2)$objective)
  })
  while (!file.exists(ready)) Sys.sleep(0.05)
  Sys.sleep(0.5)
  tools::pskill(job$pid, tools::SIGINT)
  expect_equal(collect(job), list("interrupted", 1))
})

test_that("two ranks give the fit of one process", {
  fits <- on_two_ranks(function(ranks) {
    share <- list(1:40, 41:150)[[ranks$rank + 1]]
    expectile_clust(flowers[share, ], 3, init_rows = c(1, 51, 101), ranks = ranks)
  })
  whole <- expectile_clust(flowers, 3, init_rows = c(1, 51, 101))
  expect_identical(c(fits[[1]]$cluster, fits[[2]]$cluster), whole$cluster)
  expect_identical(fits[[1]]$centers, fits[[2]]$centers)
  expect_equal(fits[[1]]$centers, whole$centers)
})

test_that("ranks share one seed, and one may have no rows", {
  fits <- on_two_ranks(function(ranks) {
    set.seed(ranks$rank)
    x <- USArrests[seq_len(50 * ranks$rank), ]
    kernel_kmeans_clust(x, 3, rbf_kernel(1e-4), n_landmarks = 10, ranks = ranks)
  })
  expect_identical(fits[[1]]$seed, fits[[2]]$seed)
  expect_identical(fits[[1]]$centers, fits[[2]]$centers)
  expect_length(fits[[1]]$cluster, 0)
  expect_identical(predict(fits[[1]], USArrests), fits[[2]]$cluster)
})

test_that("a failure on one rank is an error on both", {
  faults <- list(
    "Species" = list(x = transform(iris, Species = I(as.list(Species)))),
    "n_init" = list(n_init = -1),
    "mine" = list(progress = function(done) stop("mine"))
  )
  for (cause in names(faults)) {
    errors <- on_two_ranks(function(ranks) {
      args <- list(x = flowers, k = 3, ranks = ranks)
      do.call(kmeans_clust, if (ranks$rank == 1) modifyList(args, faults[[cause]]) else args)
    })
    expect_match(conditionMessage(errors[[1]]), "rank 1")
    expect_match(conditionMessage(errors[[2]]), cause)
  }
})

test_that("under CRAN's settings no work takes more than two threads", {
  old <- Sys.getenv(c("_R_CHECK_LIMIT_CORES_", "GEOMEXP_MAX_THREADS"))
  on.exit(do.call(Sys.setenv, as.list(old)))
  cap_under <- function(limit) {
    Sys.setenv(`_R_CHECK_LIMIT_CORES_` = limit, GEOMEXP_MAX_THREADS = 8)
    in_new_process(Sys.getenv("GEOMEXP_MAX_THREADS"))
  }
  expect_identical(c(cap_under("TRUE"), cap_under("false")), c("2", "8"))
})
