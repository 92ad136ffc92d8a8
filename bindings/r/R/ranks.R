as_ranks <- function(ranks) {
  if (!is.list(ranks) || !setequal(names(ranks), c("rank", "size", "sum"))) {
    refuse(ranks, "ranks", "a list of `rank`, `size` and `sum`")
  }
  check_function(ranks$sum, "ranks$sum")
  size <- as_whole(ranks$size, "ranks$size", min = 1, max = .Machine$integer.max)
  list(
    rank = as_whole(ranks$rank, "ranks$rank", min = 0, max = size - 1),
    size = size,
    sum = function(values) {
      total <- without_class(ranks$sum(values))
      if (!is_plain(total) || is.logical(total) || length(total) != length(values)) {
        abort("callback", "`ranks$sum` must return ", length(values), " numbers, not ",
              describe(total))
      }
      as.double(total)
    }
  )
}

# One sum before the library's own. A rank that fails while still in R would leave the others
# waiting, and each R process would draw a seed of its own.
prepare_together <- function(ranks, prepare) {
  job <- tryCatch({
    job <- prepare()
    .Call(C_check_clusterer, clusterer_args(job$settings, job$seed %||% 0, job$table))
    job
  }, error = identity)
  failed <- inherits(job, "error")

  failures <- replace(double(ranks$size), ranks$rank + 1, failed)
  seed <- if (ranks$rank == 0 && !failed) job$seed %||% draw_seed() else 0
  total <- ranks$sum(c(seed, failures))

  if (failed) stop(job)
  if (any(total[-1] != 0)) {
    abort("argument", "rank ", toString(which(total[-1] != 0) - 1), " was given bad input")
  }
  job$seed <- job$seed %||% total[1]
  job
}
