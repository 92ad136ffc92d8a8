#' Compare numbers of clusters
#'
#' Fits each `k` with one seed, and measures the fit in its own space and with its weights.
#'
#' The objective falls as the index radius grows, so objectives compare only at one radius. Where a
#' rule chooses it, every `k` is fitted again at the lower median of the radii chosen. The same goes
#' for the number of components that a mixture takes of curves.
#'
#' @param x The data or a formula, as for `method`. For the other functions, a sweep.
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
#'
#'   `suggested_k()` gives the `k` with the highest mean silhouette. Without that measure it gives
#'   the largest of the most stable, and without either the elbow: the `k` whose objective lies
#'   furthest below the line between the first and the last. Its attribute `rule` says which, and so
#'   does the printed sweep.
#' @examples
#' sweep <- sweep_k(scale(faithful), 1:5, kmeans_clust, seed = 1)
#' sweep
#' plot(sweep)
#' @export
sweep_k <- function(x, k = 2:8, method = expectile_clust, ...,
                    measures = c("silhouette", "stability"), n_fits = 10, fraction = 0.8,
                    seed = NULL, progress = interactive()) {
  if (length(k) == 0) refuse(k, "k", "at least one number")
  k <- as_wholes(k, "k", min = 1)
  method <- match.fun(method)
  if (length(measures) > 0) measures <- match.arg(measures, several.ok = TRUE)
  seed <- seed %||% draw_seed()

  rows <- with_progress(progress, function(report) {
    # Every k is fitted first, and then each in turn is refitted and measured twice.
    step <- function(number) part_of(report, number, 4 * length(k))
    fits <- lapply(seq_along(k), function(i) {
      fit <- method(x, k[i], ..., seed = seed, progress = step(i))
      check_fit(fit, "method(x, k)")
      fit
    })
    common <- c(common_radius(fits), common_components(fits))
    lapply(seq_along(k), function(i) {
      before <- length(k) + 3 * (i - 1)
      fit <- fits[[i]]
      data <- unkept_data(fit, x, ...)
      if (!is.null(common)) {
        fit <- do.call(update, c(list(fit, data = data, progress = step(before + 1)), common))
      }
      sweep_row(fit, data, measures, n_fits, fraction, function(part) step(before + 1 + part))
    })
  })
  structure(do.call(rbind, rows), class = c("geomexp_sweep", "data.frame"), seed = seed)
}

lower_median <- function(values) sort(values)[ceiling(length(values) / 2)]

common_radius <- function(fits) {
  if (!is.null(fits[[1]]$radius_profile)) {
    list(index_radius = lower_median(vapply(fits, `[[`, 0, "index_radius")))
  }
}

common_components <- function(fits) {
  counts <- vapply(fits, function(fit) nrow(fit[["components"]]) %||% fit$n_columns, 0)
  if (any(counts != counts[1])) list(n_components = lower_median(counts))
}

sweep_row <- function(fit, data, measures, n_fits, fraction, step) {
  row <- data.frame(
    k = length(fit$size), objective = fit$objective, silhouette = NA_real_, stability = NA_real_,
    index_radius = fit$index_radius
  )
  if (row$k > 1 && "silhouette" %in% measures) {
    threads <- fit$settings$options$n_threads$value %||% 0
    row$silhouette <- silhouette_of(judged_rows(fit, data), threads, step(1))$mean
  }
  if (row$k > 1 && "stability" %in% measures) {
    row$stability <- stability(fit, data, n_fits, fraction, progress = step(2))
  }
  row
}

#' @rdname sweep_k
#' @export
suggested_k <- function(x) {
  if (!inherits(x, "geomexp_sweep")) refuse(x, "x", "a result of sweep_k()")
  k <- x[["k"]]
  best <- function(score, rule, ties = min) {
    if (any(is.finite(score)) && length(k) > 0) {
      structure(ties(k[which(score == max(score, na.rm = TRUE))]), rule = rule)
    }
  }
  best(x[["silhouette"]], "the highest mean silhouette") %||%
    best(x[["stability"]], "the highest stability", ties = max) %||%
    best(depth_below_chord(k, x[["objective"]]), "the elbow of the objective") %||%
    NA_integer_
}

depth_below_chord <- function(k, objective) {
  if (length(unique(k)) >= 3 && !is.null(objective)) {
    ends <- c(which.min(k), which.max(k))
    replace(stats::approx(k[ends], objective[ends], k)$y - objective, ends, NA)
  }
}

#' @export
print.geomexp_sweep <- function(x, ...) {
  NextMethod()
  k <- suggested_k(x)
  if (!is.na(k)) writeLines(paste0("Suggested k: ", k, ", by ", attr(k, "rule")))
  invisible(x)
}
