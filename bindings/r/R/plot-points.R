# Rows as points. Each type returns what it drew, for the legend to avoid, or NULL for no legend.

plot_points <- function(fit, scene, ..., view = view_of(fit, scene$rows), under = identity) {
  marks <- marks_of(fit, scene, view$project)
  extent <- do.call(rbind, marks)
  strips <- if (isTRUE(view$strips)) strips_of(fit, scene)
  heights <- if (is.null(strips)) extent[, 2] else range(strips) + c(-0.5, 0.5)
  open_plot(extent[, 1], heights, view$axes, ...)
  if (!is.null(strips)) graphics::axis(2, strips, label_titles(strips))
  under(marks)
  draw_marks(marks, scene)
  if (scene$keyed && !is.null(scene$uncertainty)) draw_key(uncertainty_key)
  if (is.null(strips)) extent
}

# An even grid along each side of the open plot.
plot_sides <- function() {
  across <- seq(0, 1, length.out = region_steps)
  list(x = sort(graphics::grconvertX(across, "npc")), y = sort(graphics::grconvertY(across, "npc")))
}

plot_density <- function(fit, scene, ...) {
  check_mixture(fit, "a density")
  view <- view_of(fit, scene$rows)
  if (isTRUE(view$strips)) {
    line <- density_line(fit, scene)
    open_plot(line$x, c(0, line$y), line$axes, ...)
    graphics::lines(line$x, line$y)
    graphics::points(scene$rows, 0 * scene$rows, pch = "|", col = colours_of(scene$labels, scene))
    return(cbind(line$x, line$y))
  }
  plot_points(fit, scene, ..., view = view, under = function(marks) {
    sides <- plot_sides()
    density <- density_of(fit, view, marks$points, sides$x, sides$y)
    draw_contours(sides$x, sides$y, density$values, density$levels, "grey40")
    if (scene$keyed) draw_key(density_key)
  })
}

draw_marks <- function(marks, scene) {
  graphics::points(
    marks$points, col = colours_of(scene$labels, scene), cex = scene$cex * point_sizes(scene),
    pch = point_symbols(scene)
  )
  if (!is.null(marks$tips)) {
    from <- marks$centers
    to <- marks$tips
    # arrows() warns of any too short to have a direction.
    inches <- cbind((to - from)[, 1] / graphics::xinch(), (to - from)[, 2] / graphics::yinch())
    long <- which(sqrt(rowSums(inches^2)) > 0.02)
    graphics::arrows(from[long, 1], from[long, 2], to[long, 1], to[long, 2], length = 0.08, lwd = 2)
    if (scene$keyed && length(long) > 0) draw_key(arrow_key)
  }
  if (!is.null(marks$centers)) {
    graphics::points(marks$centers, pch = 21, bg = scene$col, cex = 1.6, lwd = 2)
  }
}

point_symbols <- function(scene) {
  cross <- if (is.character(scene$pch)) "x" else 4
  replace(rep_len(scene$pch, length(scene$labels)), scene$labels == outlier_label, cross)
}

plot_pairs <- function(fit, scene, columns, ...) {
  columns <- pair_columns(scene$rows, columns)
  marks <- marks_of(fit, scene, function(values, labels) values[, columns, drop = FALSE])
  # pairs() shows a panel only its two columns, so all the marks go through it as one matrix.
  stacked <- do.call(rbind, marks)
  colnames(stacked) <- column_labels(scene$rows)[columns]
  part <- rep(names(marks), vapply(marks, nrow, 0L))
  keyed <- scene$keyed
  scene$keyed <- FALSE
  panel <- function(x, y, ...) draw_marks(split.data.frame(cbind(x, y), part), scene)
  bottom <- if (keyed) 6 else 4
  margins <- list(oma = c(bottom, 4, if (is.null(list(...)[["main"]])) 4 else 6, 4))
  args <- utils::modifyList(margins, list(...))
  do.call(graphics::pairs, c(list(stacked, panel = panel), args), quote = TRUE)
  if (keyed) draw_page_legend(scene, if (!is.null(marks$tips)) arrow_key)
  NULL
}

draw_page_legend <- function(scene, key) {
  old <- graphics::par(c("mfrow", "cex", "oma", "mar"))
  on.exit(graphics::par(old))
  graphics::par(fig = c(0, 1, 0, 1), oma = rep(0, 4), mar = rep(0, 4), new = TRUE)
  graphics::plot.new()
  if (length(scene$col) <= most_in_legend) {
    labels <- legend_labels(scene)
    graphics::legend(
      "bottom", legend = label_titles(labels), fill = colours_of(labels, scene), horiz = TRUE,
      bty = "n", cex = 0.8, title = key %||% "Cluster", title.col = "grey30"
    )
  }
}

plot_regions <- function(fit, scene, ...) {
  check_plane(fit)
  plot_points(fit, scene, ..., under = function(marks) draw_regions(fit, scene))
}

draw_regions <- function(fit, scene) {
  sides <- plot_sides()
  x <- sides$x
  y <- sides$y
  regions <- regions_of(fit, x, y)
  graphics::image(
    x, y, matrix(regions$nearest, region_steps), breaks = 0.5 + 0:length(fit$size),
    col = tint(scene$col), add = TRUE,
    useRaster = identical(grDevices::dev.capabilities("rasterImage")$rasterImage, "yes")
  )
  if (length(regions$levels) > 0) draw_contours(x, y, regions$least, regions$levels, "grey60")
  for (margin in border_margins(regions$losses)) draw_contours(x, y, margin, 0, "grey25")
  graphics::box()
}

draw_contours <- function(x, y, values, levels, col) {
  graphics::contour(
    x, y, matrix(values, length(x)), levels = levels, drawlabels = FALSE, col = col, add = TRUE
  )
}

# Opaque, since translucent cells show their seams.
tint <- function(col) {
  grDevices::adjustcolor(col, red.f = 0.15, green.f = 0.15, blue.f = 0.15,
                         offset = c(0.85, 0.85, 0.85, 0))
}

# Each is 0 on the border of one cluster. The first cluster's is drawn by its neighbours.
border_margins <- function(losses) {
  columns <- lapply(seq_len(ncol(losses)), function(j) losses[, j])
  lapply(seq_along(columns)[-1], function(j) columns[[j]] - do.call(pmin, columns[-j]))
}
