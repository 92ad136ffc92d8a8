#' Features of series whose patterns shift
#'
#' Describes each series by the patterns that it holds, wherever they fall. A feature is the share
#' of a series on which a random filter passes a threshold. Every clusterer takes the result in
#' place of a matrix, and its [predict()][predict.geomexp_fit] then takes raw series. Where the time
#' of an event matters, as in spectra and growth, use [smooth_curves()].
#'
#' Series may differ in length and have gaps, and each needs at least 9 times. They are read at even
#' steps, of the usual time between two values. A gap is bridged by a line, and a long one is also
#' shortened. A constant series has no pattern, so all constant ones are alike.
#'
#' @inheritParams smooth_curves
#' @param n_filters The filters of each channel, which give four features each. By default the
#'   channels share 192, and each has at least 64.
#' @param remove Features never see a series' `"level"`; `"level_and_scale"` hides its scale too.
#' @param seed The seed of the filters. It is fixed, so the same series get the same features.
#' @param ... For `plot()`, passed to [graphics::plot()].
#' @return A list of class `geomexp_features`, from which `x[i]` takes series by position or id, and
#'   `as.matrix()` the features. `plot()` draws the series.
#' @seealso [typical_series()]
#' @examples
#' # One peak or two, anywhere.
#' set.seed(1)
#' peak <- function() exp(-((1:100 - runif(1, 10, 90)) / 3)^2)
#' x <- t(sapply(1:60, function(i) peak() + (i %% 2) * peak() + rnorm(100, sd = 0.05)))
#' fit <- kernel_kmeans_clust(series_features(x), 2, neighbors_kernel(), seed = 1)
#' table(fit$cluster, peaks = 1 + 1:60 %% 2)
#' plot(fit)
#' predict(fit, list(one = peak(), two = peak() + peak()))
#' @export
series_features <- function(x, grid = NULL, n_filters = NULL,
                            remove = c("level", "level_and_scale"), seed = 0, data = NULL,
                            id = NULL, time = NULL, value = NULL, n_threads = 0,
                            progress = interactive()) {
  choices <- list(
    n_filters = if (is.null(n_filters)) 0 else as_whole(n_filters, "n_filters", min = 1),
    remove = as_choice(remove, "remove", eval(formals()$remove)), seed = as_whole(seed, "seed")
  )
  series <- first_series(x, data, list(id = id, time = time, value = value), grid)
  learn <- function(args) .Call(C_learn_features, c(args, choices))
  learn_curves(series, learn, n_threads, progress)
}

# For curves, features or a fit of either.
has_features <- function(x) has_curves(x) && smoother_result("n_filters", x$smoother) > 0

#' @export
print.geomexp_features <- function(x, ...) {
  writeLines(paste(nrow(x), "series, as", describe_smoother(x, format)))
  invisible(x)
}

#' Each cluster's most typical series
#'
#' The series that lie nearest to the mean of their cluster, as the fit measures distances.
#' `plot(fit, type = "series")` draws them as they were measured.
#'
#' @param fit A fit of [series_features()] or [smooth_curves()].
#' @param data Series in any form that [predict()][predict.geomexp_fit] takes; by default those of
#'   the fit.
#' @param n How many of each cluster. A small cluster has fewer.
#' @return A data frame of each one's `cluster`, `rank` within that, `id`, and `position` among the
#'   series.
#' @examples
#' chicks <- smooth_curves(weight ~ Time | Chick, data = ChickWeight)
#' typical_series(kmeans_clust(chicks, 3, seed = 1), n = 2)
#' @export
typical_series <- function(fit, data = NULL, n = 3) {
  check_fit(fit)
  check_unedited(fit)
  if (!has_curves(fit)) abort("argument", "`fit` must be of series_features() or smooth_curves()")
  table <- read_rows(fit, data %||% kept_data(fit, "data"), "data")
  n <- min(as_whole(n, "n", min = 1), max(table$n, 1))
  rows <- .Call(C_typical_series, model_args(fit, x = table, count = n))
  clusters <- seq_along(fit$size)
  found <- rows > 0
  data.frame(
    cluster = factor(rep(clusters, each = n), clusters)[found],
    rank = rep(seq_len(n), length(clusters))[found], id = (table$rows %||% seq_len(table$n))[rows],
    position = rows[found]
  )
}
