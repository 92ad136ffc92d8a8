check_progress <- function(progress) {
  if (!is.function(progress) && !isTRUE(progress) && !isFALSE(progress)) {
    refuse(progress, "progress", "TRUE, FALSE or a function")
  }
}

# Calls `work` with a function of the fraction done, or with NULL where there is nothing to show.
with_progress <- function(progress, work) {
  check_progress(progress)
  if (is.function(progress)) {
    return(work(progress))
  }
  if (isFALSE(progress)) {
    return(work(NULL))
  }

  bar <- NULL
  on.exit(if (!is.null(bar)) close(bar))
  show_after <- proc.time()[["elapsed"]] + 1
  result <- work(function(fraction) {
    if (is.null(bar) && proc.time()[["elapsed"]] > show_after) {
      bar <<- utils::txtProgressBar(style = 3, file = stderr())
    }
    if (!is.null(bar)) utils::setTxtProgressBar(bar, fraction)
  })
  if (!is.null(bar)) utils::setTxtProgressBar(bar, 1)
  result
}
