#' Plot a fit
#'
#' `plot()` draws with base graphics, in one panel but for pairs, series and channels.
#' `ggplot2::autoplot()` gives
#' the same pictures as ggplot objects.
#'
#' @param x,object A fit from [expectile_clust()] or its siblings.
#' @param data The rows to draw, coloured as [predict()][predict.geomexp_fit] labels them; by
#'   default the data that the fit keeps. With [precomputed_kernel()], any coordinates for the rows
#'   of the fit.
#' @param type What to draw:
#' * `"points"`: the rows, with each centre and an arrow along its index. A cluster's tail lies
#'   opposite its arrow, whose length grows with the index and with the cluster's spread. More than
#'   two columns are shown by their first two principal components in the fit's geometry. A kernel
#'   fit has only points.
#' * `"regions"`: for two columns, the same over each cluster's region and contours of the loss.
#' * `"pairs"`: the points for every pair of columns, as `pairs()` also draws them.
#' * `"profiles"`: each cluster's mean in each column, in standard deviations from the overall mean.
#'   With categories or times, the plot of [describe_clusters()].
#' * `"silhouette"`: the [width][silhouette_widths] of each row of the fit, cluster by cluster.
#' * `"curves"`: each row as a curve, the centres in bold, and a dashed curve toward each tail. For
#'   a kernel fit, the bold curve is the row with the least loss, or the mean of smoothed curves.
#'   A smoothed curve is drawn from its first measurement to its last.
#' * `"series"`: each cluster's three [typical_series()] as they were measured, the first in bold,
#'   in a panel for each cluster and channel.
#' * `"radius"`: the criterion at each radius that `index_radius = "auto"` or `"skewness"` tried,
#'   with the chosen one dashed.
#' * `"density"`: for a mixture, the points and contours of its density. Beyond two columns those
#'   are estimated from draws.
#' * `"uncertainty"`: for a mixture, the points, larger where their cluster is less certain.
#' * `"criterion"`: for a mixture with a range of `k`, the criterion at each.
#'
#' The default is `"points"`, `"curves"` for a fit of [smooth_curves()], and `"series"` for one of
#' [series_features()]. Outliers are grey, and a
#' row with holes is drawn where [fill_missing()] puts it.
#' @param grid For curves, the position of each column; for smoothed curves, the times to draw.
#' @param col A colour for each cluster.
#' @param pch,cex The symbol and size of the points.
#' @param legend Places for the legend, named as for [graphics::legend()]: it takes the one that
#'   hides the fewest points. More than 12 clusters have none. `NULL` leaves it out, and the key to
#'   the arrows too.
#' @param ... For `plot()`, passed to [graphics::plot()], such as `main`, `xlab` or `xlim`.
#' @param columns For pairs, the names or numbers of the columns; by default the first 8.
#' @return `plot()` returns `x` invisibly, and `autoplot()` a ggplot.
#' @examples
#' fit <- expectile_clust(iris[1:4], 3, index_radius = "auto", seed = 1)
#' plot(fit)
#' plot(fit, type = "profiles")
#' plot(fit, type = "silhouette")
#' plot(fit, type = "radius")
#' pairs(fit)
#'
#' plot(expectile_clust(scale(faithful), 2, seed = 1), type = "regions")
#'
#' years <- matrix(nottem, ncol = 12, byrow = TRUE)
#' plot(kmeans_clust(years, 2, seed = 1), type = "curves", xlab = "Month", ylab = "Fahrenheit")
#' @export
plot.geomexp_fit <- function(x, data = NULL, type = NULL, grid = NULL,
                             col = grDevices::hcl.colors(length(x$size), "Dark 3"),
                             pch = 16, cex = 0.7,
                             legend = c("topleft", "topright", "bottomright", "bottomleft"), ...,
                             columns = NULL) {
  type <- plot_type(x, type)
  if (is.null(data)) refuse_stray_plot_data(...)
  trace <- trace_of(x, type)
  if (!is.null(trace)) {
    plot_trace(trace, ...)
    return(invisible(x))
  }
  if (type == "series") {
    plot_series(x, data, rep_len(col, length(x$size)), ...)
    return(invisible(x))
  }
  if (type == "silhouette") {
    plot_silhouette(silhouette_bars(x, data), rep_len(col, length(x$size)), ...)
    return(invisible(x))
  }
  if (type == "profiles" && is_mixed(x)) {
    plot(describe_clusters(x, data), col = col, ...)
    return(invisible(x))
  }
  style <- list(col = rep_len(col, length(x$size)), pch = pch, cex = cex, keyed = !is.null(legend))
  scene <- c(scene_of(x, data, type), style)
  drawn <- switch(type,
    points = ,
    uncertainty = plot_points(x, scene, ...),
    density = plot_density(x, scene, ...),
    regions = plot_regions(x, scene, ...),
    pairs = plot_pairs(x, scene, columns, ...),
    curves = plot_channels(curves_of(x, scene, grid), scene, legend, ...),
    profiles = plot_profiles(profiles_of(x, scene), scene, ...)
  )
  draw_cluster_legend(drawn, scene, legend)
  invisible(x)
}

draw_cluster_legend <- function(drawn, scene, legend) {
  if (scene$keyed && !is.null(drawn) && length(scene$col) <= most_in_legend) {
    labels <- legend_labels(scene)
    fill <- colours_of(labels, scene)
    draw_legend(legend, drawn, legend = label_titles(labels), fill = fill, title = "Cluster")
  }
}

outlier_colour <- "grey55"

colours_of <- function(labels, scene) c(outlier_colour, scene$col)[labels - outlier_label + 1]

legend_labels <- function(scene) union(seq_along(scene$col), scene$labels)

label_titles <- function(labels) ifelse(is.na(labels) | labels == outlier_label, "Outlier", labels)

#' @rdname smooth_curves
#' @param ... For `plot()`, passed to [graphics::plot()].
#' @param col The colour of the curves.
#' @export
plot.geomexp_curves <- function(x, col = grDevices::adjustcolor("black", 0.35), ...) {
  spans <- observed_spans(x$raw, x$smoother, x$shifts)
  channels <- smooth_lines(x, list(rows = x$coefficients), NULL, spans)
  in_panels(length(channels), draw = function(j) {
    open_plot(channels[[j]]$grid, channels[[j]]$rows, channels[[j]]$axes, ...)
    draw_curves(channels[[j]], col)
  })
  invisible(x)
}

#' @rdname plot.geomexp_fit
#' @importFrom graphics pairs
#' @export
pairs.geomexp_fit <- function(x, ...) plot(x, type = "pairs", ...)

refuse_stray_plot_data <- function(...) {
  graphical <- c(names(graphics::par()), names(formals(graphics::plot.default)), "labels", "gap")
  dots <- list(...)
  refuse_stray_data(dots[!names(dots) %in% graphical], "the rows to draw go in `data`")
}

draw_legend <- function(places, points, ...) {
  legend_at <- function(place, plot) {
    graphics::legend(
      place, ..., cex = 0.8, plot = plot, bg = grDevices::adjustcolor("white", 0.7),
      box.col = "grey70"
    )
  }
  hidden_at <- function(place) {
    box <- legend_at(place, plot = FALSE)$rect
    across <- (points[, 1] - box$left) / box$w
    down <- (box$top - points[, 2]) / box$h
    sum(across >= 0 & across <= 1 & down >= 0 & down <= 1, na.rm = TRUE)
  }
  legend_at(places[which.min(vapply(places, hidden_at, 0))], plot = TRUE)
}

# Empty axes around the values. The caller's arguments come before the defaults.
open_plot <- function(x, y, defaults, ...) {
  args <- utils::modifyList(c(list(type = "n"), defaults), list(...))
  do.call(graphics::plot, c(list(range(x, finite = TRUE), range(y, finite = TRUE)), args),
          quote = TRUE)
}

# A line of small print above the panel, shrunk to fit it.
draw_key <- function(text) {
  size <- min(0.8, graphics::par("pin")[1] / graphics::strwidth(text, "inches"))
  graphics::mtext(text, line = 0.2, adj = 1, cex = size * graphics::par("cex"), col = "grey30")
}
