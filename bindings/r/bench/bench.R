# Prints R's table of docs/benchmarks.md. Needs kernlab, and Linux for the memory figures.
library(geomexp)

# Overlapping unit Gaussians, each with an exponential tail, as in reference/scenarios.py.
tails <- function(n, d, k) {
  set.seed(0)
  means <- matrix(rnorm(k * d), k) * 4 * k^(1 / d) / sqrt(d)
  toward <- matrix(rnorm(k * d), k)
  toward <- toward / sqrt(rowSums(toward^2))
  labels <- sample.int(k, n, replace = TRUE)
  matrix(rnorm(n * d), n) + means[labels, ] + rexp(n, 1 / 3) * toward[labels, ]
}

# The median time and the mean objective over three seeds.
measure <- function(run, objective) {
  trials <- vapply(1:3, function(seed) {
    set.seed(seed)
    seconds <- system.time(fit <- suppressWarnings(run()))[["elapsed"]]
    c(seconds, objective(fit))
  }, double(2))
  list(seconds = median(trials[1, ]), objective = mean(trials[2, ]))
}

report <- function(...) cat("|", paste(c(...), collapse = " | "), "|\n")

race <- function(title, peer, theirs, ours, their_objective = function(fit) fit$tot.withinss) {
  theirs <- measure(theirs, their_objective)
  one <- measure(function() ours(1), function(fit) fit$objective)
  all <- measure(function() ours(0), function(fit) fit$objective)
  report(
    title, sprintf("%.3f s; %.3f s on one thread", all$seconds, one$seconds),
    sprintf("`%s`: %.2f s", peer, theirs$seconds),
    sprintf(
      "%.1f and %.1f times as fast; %.4f times its objective", theirs$seconds / all$seconds,
      theirs$seconds / one$seconds, all$objective / theirs$objective
    )
  )
}

race_default <- function(x, k, peer = "kmeans(x, k)") {
  shape <- paste(format(dim(x), big.mark = ",", trim = TRUE), collapse = " x ")
  race(
    sprintf("`kmeans_clust(x, k)`, %s, k = %d", shape, k), peer,
    function() eval(str2lang(peer)), function(n_threads) kmeans_clust(x, k, n_threads = n_threads)
  )
}

status_megabytes <- function(name) {
  line <- grep(paste0("^", name), readLines("/proc/self/status"), value = TRUE)
  as.numeric(gsub("\\D", "", line)) * 1024 / 1e6
}

# A forked child's peak starts from what it holds at the fork.
peak_megabytes <- function(run) {
  gc()
  parallel::mccollect(parallel::mcparallel({
    before <- status_megabytes("VmRSS")
    suppressWarnings(run())
    status_megabytes("VmHWM") - before
  }))[[1]]
}

seconds_to_interrupt <- function(x) {
  job <- parallel::mcparallel(
    tryCatch(expectile_clust(x, 16, n_init = 1e6), interrupt = function(condition) Sys.time())
  )
  Sys.sleep(2)
  sent <- Sys.time()
  tools::pskill(job$pid, tools::SIGINT)
  as.numeric(parallel::mccollect(job)[[1]] - sent, units = "secs")
}

large <- tails(1e6, 8, 16)
frame <- as.data.frame(large)
small <- tails(3000, 16, 5)

our_lloyd <- function(x, n_threads = 0) {
  kmeans_clust(x, 16, init_rows = 1:16, max_iter = 30, rtol = 0, n_threads = n_threads)
}
their_lloyd <- function(x) kmeans(x, x[1:16, ], iter.max = 30, algorithm = "Lloyd")

# The wrapper does all its work on the data, and the library then refuses before it allocates.
wrapper_alone <- function() {
  tryCatch(kmeans_clust(frame, nrow(frame) + 1), geomexp_error_too_few_rows = identity)
}

kernel_objective <- function(labels) {
  within <- function(rows) {
    gram <- exp(-0.02 * as.matrix(dist(small[rows, , drop = FALSE]))^2)
    sum(diag(gram)) - sum(gram) / length(rows)
  }
  sum(vapply(split(seq_along(labels), labels), within, 0))
}

report("Workload", "geomexp", "Peer", "Ratio")
report(rep("---", 4))
ours <- peak_megabytes(function() kmeans_clust(frame, 16))
theirs <- peak_megabytes(function() kmeans(frame, 16, iter.max = 1, algorithm = "Lloyd"))
report(
  "Peak memory beyond a 64 MB data frame",
  sprintf("%.0f MB, of which the wrapper %.0f MB", ours, peak_megabytes(wrapper_alone)),
  sprintf("`stats::kmeans`: %.0f MB", theirs), sprintf("%.2f of its memory", ours / theirs)
)
race_default(tails(2e4, 8, 10), 10, "kmeans(x, k, iter.max = 100, nstart = 10)")
race_default(tails(1e5, 32, 10), 10)
race_default(large, 16)
race(
  "Lloyd's steps, 1,000,000 x 8, k = 16, 30 iterations", "stats::kmeans",
  function() their_lloyd(large), function(n_threads) our_lloyd(large, n_threads)
)
race(
  "Kernel k-means, 3,000 x 16, k = 5, RBF 0.02", "kernlab::kkmeans",
  function() kernlab::kkmeans(small, small[1:5, ], kernel = "rbfdot", kpar = list(sigma = 0.02)),
  function(n_threads) {
    kernel_kmeans_clust(small, 5, rbf_kernel(0.02), init_rows = 1:5, n_threads = n_threads)
  },
  function(fit) kernel_objective(fit@.Data)
)
report("Ctrl-C to stop, 1,000,000 x 8", sprintf("%.2f s", seconds_to_interrupt(large)), "", "")
