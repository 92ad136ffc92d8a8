# Fits with no seed of their own draw one from here.
set.seed(1)

flowers <- as.matrix(iris[1:4])
geyser <- cbind(eruptions = faithful$eruptions, waiting = faithful$waiting / 12)
corners <- rbind(c(0, 0), c(0, 1), c(6, 0), c(6, 1))

waves <- function(n) cbind(sin(seq_len(n)), cos(3 * seq_len(n)))

rings <- function(n, turn = 0) {
  angle <- turn + 2 * pi * seq_len(n) / n
  rbind(cbind(cos(angle), sin(angle)), 4 * cbind(cos(angle), sin(angle)))
}

squared_distances <- function(x, y) {
  unname(apply(y, 1, function(row) colSums((t(x) - row)^2)))
}

expect_same_fit <- function(actual, expected, tolerance = 0) {
  for (name in c("cluster", "centers", "indices", "objective")) {
    testthat::expect_equal(
      unname(actual[[name]]), unname(expected[[name]]), tolerance = tolerance, label = name
    )
  }
}

expect_same_partition <- function(a, b) {
  testthat::expect_identical(match(a, unique(a)), match(b, unique(b)))
}

expect_refusal <- function(code, kind, pattern = NULL) {
  error <- testthat::expect_error(code, class = paste0("geomexp_error_", kind))
  if (!is.null(pattern)) testthat::expect_match(conditionMessage(error), pattern, fixed = TRUE)
}

# The value of a forked job, which fails the test where it would have hung.
collect <- function(job) {
  result <- parallel::mccollect(job, wait = FALSE, timeout = 120)
  if (is.null(result)) {
    tools::pskill(job$pid, tools::SIGKILL)
    stop("the child process did not finish")
  }
  result[[1]]
}

# The value of `code` in a new R process, where `input` is defined.
in_new_process <- function(code, input = NULL) {
  files <- tempfile(c("script", "input", "output"))
  on.exit(unlink(files))
  saveRDS(input, files[2])
  writeLines(deparse(bquote({
    .libPaths(.(.libPaths()))
    library(geomexp)
    input <- readRDS(.(files[2]))
    saveRDS(.(substitute(code)), .(files[3]))
  })), files[1])
  status <- system2(file.path(R.home("bin"), "Rscript"), shQuote(files[1]), env = "R_TESTS=")
  stopifnot(status == 0)
  readRDS(files[3])
}

# Runs work(ranks) in two processes joined by named pipes, and returns both values or errors.
on_two_ranks <- function(work) {
  pipes <- tempfile(c("to0", "to1"))
  on.exit(unlink(pipes))
  for (pipe in pipes) close(fifo(pipe, "w+b"))
  jobs <- lapply(0:1, function(rank) {
    parallel::mcparallel({
      ends <- Map(fifo, pipes, if (rank == 0) c("rb", "wb") else c("wb", "rb"), blocking = TRUE)
      sum <- function(values) {
        writeBin(values, ends[[2 - rank]])
        values + readBin(ends[[1 + rank]], "double", length(values))
      }
      tryCatch(work(list(rank = rank, size = 2, sum = sum)), error = identity)
    })
  })
  lapply(jobs, collect)
}
