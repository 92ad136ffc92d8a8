#' Plot a fit
#'
#' @param x A fit from [expectile_clust()] or its siblings.
#' @param data The rows to draw, coloured as [predict()][predict.geomexp_fit] labels them; by
#'   default the data that the fit keeps. With [precomputed_kernel()], any coordinates for the rows
#'   of the fit.
#' @param type What to draw:
#' * `"points"`: the rows, with each centre and an arrow along its index. A cluster's tail lies
#'   opposite its arrow, whose length grows with the index and with the cluster's spread. More than
#'   two columns are shown by their first two principal components. A kernel fit has only points.
#' * `"regions"`: for two columns, the same over each cluster's region and contours of the loss.
#' * `"curves"`: each row as a curve, and the centres in bold. For a kernel fit, the bold curve is
#'   the row with the least loss.
#' * `"radius"`: the radii that `index_radius = "auto"` or `"skewness"` tried, with the chosen one
#'   dashed.
#' @param grid For curves, the position of each column.
#' @param col A colour for each cluster.
#' @param pch,cex The symbol and size of the points.
#' @param legend Places for the legend, named as for [graphics::legend()]: it takes the one that
#'   hides the fewest points. `NULL` leaves it out, and so do more than 12 clusters.
#' @param ... Passed to [graphics::plot()], such as `main`, `xlab` or `xlim`.
#' @return `x`, invisibly.
#' @examples
#' fit <- expectile_clust(iris[1:4], 3, index_radius = "auto", seed = 1)
#' plot(fit)
#' plot(fit, type = "radius")
#'
#' plot(expectile_clust(scale(faithful), 2, seed = 1), type = "regions")
#'
#' years <- matrix(nottem, ncol = 12, byrow = TRUE)
#' plot(kmeans_clust(years, 2, seed = 1), type = "curves", xlab = "Month", ylab = "Fahrenheit")
#' @export
plot.geomexp_fit <- function(x, data = NULL, type = c("points", "regions", "curves", "radius"),
                             grid = NULL, col = grDevices::hcl.colors(length(x$size), "Dark 3"),
                             pch = 16, cex = 0.7,
                             legend = c("topleft", "topright", "bottomright", "bottomleft"), ...) {
  type <- match.arg(type)
  if (type == "radius") {
    plot_radius(x, ...)
    return(invisible(x))
  }
  scene <- c(scene_of(x, data), list(col = rep_len(col, length(x$size)), pch = pch, cex = cex))
  drawn <- switch(type,
    points = plot_points(x, scene, ...),
    regions = plot_regions(x, scene, ...),
    curves = plot_curves(x, scene, grid, ...)
  )
  # With one column, the axis already names the clusters.
  if (!is.null(legend) && length(x$size) <= 12 && ncol(scene$rows) > 1) {
    draw_legend(legend, scene$col, drawn)
  }
  invisible(x)
}

draw_legend <- function(places, col, points) {
  legend_at <- function(place, plot) {
    graphics::legend(
      place, legend = seq_along(col), fill = col, title = "Cluster", cex = 0.8, plot = plot,
      bg = grDevices::adjustcolor("white", 0.7), box.col = "grey70"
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

# The rows as a matrix, with their labels.
scene_of <- function(fit, data) {
  if (is_precomputed(fit)) {
    if (is.null(data)) abort("argument", "a precomputed kernel needs coordinates in `data`")
    table <- as_table(data, "data")
    check_same_rows(table$n, fit$cluster, "data")
    return(list(rows = table_matrix(table), labels = fit$cluster, losses = fit$row_losses))
  }
  rows <- table_matrix(as_table(data %||% kept_data(fit, "data"), "data", fit))
  if (is.null(data)) {
    return(list(rows = rows, labels = fit$cluster, losses = fit$row_losses))
  }
  labels <- predict(fit, rows)
  losses <- predict(fit, rows, type = "losses")[cbind(seq_along(labels), labels)]
  list(rows = rows, labels = labels, losses = losses)
}

# Empty axes around the values. The caller's arguments come before the defaults.
open_plot <- function(x, y, defaults, ...) {
  args <- utils::modifyList(c(list(type = "n"), defaults), list(...))
  do.call(graphics::plot, c(list(range(x, finite = TRUE), range(y, finite = TRUE)), args),
          quote = TRUE)
}

# This and the other two types return the points that they drew, for the legend to avoid.
plot_points <- function(fit, scene, ...) {
  view <- view_of(scene$rows)
  marks <- marks_of(fit, scene, view$project)
  extent <- do.call(rbind, marks)
  if (ncol(scene$rows) == 1) {
    open_plot(extent[, 1], 0.5 + c(0, length(fit$size)), view$axes, ...)
    graphics::axis(2, seq_along(fit$size))
  } else {
    open_plot(extent[, 1], extent[, 2], view$axes, ...)
  }
  draw_marks(marks, scene)
  extent
}

# How rows with their labels become points in the plane, and what the axes are called.
view_of <- function(rows) {
  names <- colnames(rows) %||% paste("Column", seq_len(ncol(rows)))
  if (ncol(rows) == 1) {
    return(list(project = cbind, axes = list(xlab = names, ylab = "Cluster", yaxt = "n")))
  }
  if (ncol(rows) == 2 || nrow(rows) == 1) {
    return(list(
      project = function(values, labels) values[, 1:2, drop = FALSE],
      axes = list(xlab = names[1], ylab = names[2])
    ))
  }
  pca <- stats::prcomp(unname(rows), rank. = 2)
  titles <- sprintf("PC%d (%.0f%% of variance)", 1:2, 100 * pca$sdev[1:2]^2 / sum(pca$sdev^2))
  list(
    project = function(values, labels) predict(pca, unname(values)),
    axes = list(xlab = titles[1], ylab = titles[2], asp = 1)
  )
}

marks_of <- function(fit, scene, project) {
  marks <- list(points = project(scene$rows, scene$labels))
  if (!has_kernel(fit)) {
    clusters <- seq_along(fit$size)
    marks$centers <- project(fit$centers, clusters)
    if (has_indices(fit)) {
      # An index has no unit, so it is drawn at about twice the cluster's radius.
      reach <- 2 * sqrt(2 * fit$cluster_losses / pmax(fit$cluster_weights, .Machine$double.xmin))
      marks$tips <- project(fit$centers + reach * fit$indices, clusters)
    }
  }
  marks
}

draw_marks <- function(marks, scene) {
  graphics::points(marks$points, col = scene$col[scene$labels], pch = scene$pch, cex = scene$cex)
  if (!is.null(marks$tips)) {
    from <- marks$centers
    to <- marks$tips
    # arrows() warns of any too short to have a direction.
    inches <- cbind((to - from)[, 1] / graphics::xinch(), (to - from)[, 2] / graphics::yinch())
    long <- sqrt(rowSums(inches^2)) > 0.02
    graphics::arrows(from[long, 1], from[long, 2], to[long, 1], to[long, 2], length = 0.08, lwd = 2)
  }
  if (!is.null(marks$centers)) {
    graphics::points(marks$centers, pch = 21, bg = scene$col, cex = 1.6, lwd = 2)
  }
}

plot_regions <- function(fit, scene, ...) {
  if (is_precomputed(fit)) abort("unsupported", "a precomputed kernel has no regions to draw")
  if (fit$n_columns != 2) abort("shape", "regions need 2 columns, but the fit has ", fit$n_columns)
  view <- view_of(scene$rows)
  marks <- marks_of(fit, scene, view$project)
  extent <- do.call(rbind, marks)
  open_plot(extent[, 1], extent[, 2], view$axes, ...)

  steps <- 200
  x <- sort(graphics::grconvertX(seq(0, 1, length.out = steps), "npc"))
  y <- sort(graphics::grconvertY(seq(0, 1, length.out = steps), "npc"))
  losses <- predict(fit, cbind(rep(x, steps), rep(y, each = steps)), type = "losses")
  nearest <- max.col(-losses, "first")
  least <- losses[cbind(seq_along(nearest), nearest)]

  graphics::image(
    x, y, matrix(nearest, steps), breaks = 0.5 + 0:ncol(losses), col = tint(scene$col), add = TRUE,
    useRaster = identical(grDevices::dev.capabilities("rasterImage")$rasterImage, "yes")
  )
  levels <- unique(stats::quantile(least, (1:7 / 8)^2, names = FALSE))
  graphics::contour(
    x, y, matrix(least, steps), levels = levels, drawlabels = FALSE, col = "grey60", add = TRUE
  )
  draw_borders(x, y, losses)
  draw_marks(marks, scene)
  graphics::box()
  extent
}

# Opaque, since translucent cells show their seams.
tint <- function(col) {
  grDevices::adjustcolor(col, red.f = 0.15, green.f = 0.15, blue.f = 0.15,
                         offset = c(0.85, 0.85, 0.85, 0))
}

draw_borders <- function(x, y, losses) {
  columns <- lapply(seq_len(ncol(losses)), function(j) losses[, j])
  for (j in seq_along(columns)[-1]) {
    margin <- matrix(columns[[j]] - do.call(pmin, columns[-j]), length(x))
    graphics::contour(x, y, margin, levels = 0, drawlabels = FALSE, col = "grey25", add = TRUE)
  }
}

plot_curves <- function(fit, scene, grid, ...) {
  rows <- scene$rows
  grid <- as_numbers(grid %||% seq_len(ncol(rows)), "grid", ncol(rows))
  clusters <- seq_along(fit$size)
  bold <- fit$centers
  if (has_kernel(fit)) {
    by_loss <- order(scene$losses)
    bold <- rows[by_loss[match(clusters, scene$labels[by_loss])], , drop = FALSE]
  }
  open_plot(grid, c(rows, bold), list(xlab = "Position", ylab = "Value"), ...)
  faint <- grDevices::adjustcolor(scene$col, alpha.f = 0.35)
  graphics::matlines(grid, t(rows), col = faint[scene$labels], lty = 1)
  graphics::matlines(grid, t(bold), col = "black", lty = 1, lwd = 5)
  graphics::matlines(grid, t(bold), col = scene$col, lty = 1, lwd = 3)
  cbind(rep(grid, each = nrow(rows)), c(rows))
}

plot_radius <- function(fit, ...) {
  profile <- fit$radius_profile %||%
    abort("argument", "only a fit with `index_radius` \"auto\" or \"skewness\" has radii to plot")
  rule <- fit$settings$options$index_radius_rule$value %||% "unknown"
  criterion <- switch(rule,
    auto = "Criterion (lower is better)",
    skewness = "Mean absolute skewness",
    "Criterion"
  )
  panels <- stats::setNames(profile[c("criterion", "objective")], c(criterion, "Objective"))
  plot_panels(profile$radius, panels, "Index radius", chosen = fit$index_radius, ...)
}

# Side by side, each of the named `panels` against `x`.
plot_panels <- function(x, panels, x_title, ..., ticks = NULL, chosen = NULL) {
  old <- graphics::par(c("mfrow", "cex"))
  on.exit(graphics::par(old))
  graphics::par(mfrow = c(1, length(panels)), cex = old$cex)
  rising <- order(x)
  for (title in names(panels)) {
    values <- panels[[title]]
    shown <- if (any(is.finite(values))) values else 0
    open_plot(c(x, chosen), shown, list(xlab = x_title, ylab = title, xaxt = "n"), ...)
    graphics::axis(1, ticks)
    graphics::abline(v = chosen, lty = 2, col = "grey40")
    graphics::lines(x[rising], values[rising], type = "o", pch = 16)
  }
}
