#' Compare numbers of clusters
#'
#' Fits each `k` with one seed, and measures the fit in its own space. Look for a bend in the
#' objective, and for a high silhouette and stability.
#'
#' @param x The data, as for `method`. For `plot()`, a sweep.
#' @param k The numbers of clusters to try.
#' @param method [expectile_clust()] or one of its siblings.
#' @param ... Passed to `method`, such as `index_radius` or `kernel`. For `plot()`, passed to
#'   [graphics::plot()].
#' @param measures Which to compute; the other is `NA`, as both are at `k = 1`. Leave out the
#'   silhouette for very many rows.
#' @param n_fits,fraction As for [stability()].
#' @inheritParams expectile_clust
#' @return A data frame of class `geomexp_sweep`, with columns `k`, `objective`, `silhouette` (the
#'   mean width), `stability` and `index_radius`. Its attribute `seed` gives the same fits again.
#' @examples
#' sweep <- sweep_k(scale(faithful), 1:5, kmeans_clust, seed = 1)
#' sweep
#' plot(sweep)
#' @export
sweep_k <- function(x, k = 2:8, method = expectile_clust, ...,
                    measures = c("silhouette", "stability"), n_fits = 10, fraction = 0.8,
                    seed = NULL, progress = interactive()) {
  if (length(k) == 0) refuse(k, "k", "at least one number")
  k <- vapply(as_numbers(k, "k"), as_whole, 0, what = "k", min = 1)
  method <- match.fun(method)
  if (length(measures) > 0) measures <- match.arg(measures, several.ok = TRUE)
  seed <- seed %||% draw_seed()

  measure <- function(clusters, report_step) {
    fit <- method(x, clusters, ..., seed = seed, progress = report_step(1))
    check_fit(fit, "method(x, k)")
    wanted <- function(name) name %in% measures && clusters > 1
    row <- data.frame(
      k = as.integer(clusters), objective = fit$objective, silhouette = NA_real_,
      stability = NA_real_, index_radius = fit$index_radius
    )
    if (wanted("silhouette")) {
      threads <- fit$settings$options$n_threads$value %||% 0
      widths <- silhouette_widths(fit, x, n_threads = threads, progress = report_step(2))
      row$silhouette <- mean(widths)
    }
    if (wanted("stability")) {
      row$stability <- stability(fit, x, n_fits, fraction, progress = report_step(3))
    }
    row
  }
  rows <- with_progress(progress, function(report) {
    lapply(seq_along(k), function(i) {
      measure(k[i], function(step) part_of(report, 3 * (i - 1) + step, 3 * length(k)))
    })
  })
  structure(do.call(rbind, rows), class = c("geomexp_sweep", "data.frame"), seed = seed)
}

#' @rdname sweep_k
#' @export
plot.geomexp_sweep <- function(x, ...) {
  titles <- c(objective = "Objective", silhouette = "Mean silhouette", stability = "Stability")
  panels <- Filter(function(values) !all(is.na(values)), x[intersect(names(titles), names(x))])
  plot_panels(x$k, stats::setNames(panels, titles[names(panels)]), "k", ticks = x$k, ...)
  invisible(x)
}
