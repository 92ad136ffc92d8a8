# Rows as points. Each type returns what it drew, for the legend to avoid, or NULL for no legend.

plot_points <- function(fit, scene, ...) {
  view <- view_of(fit, scene$rows)
  marks <- marks_of(fit, scene, view$project)
  extent <- do.call(rbind, marks)
  strips <- isTRUE(view$strips)
  open_plot(extent[, 1], if (strips) 0.5 + c(0, length(fit$size)) else extent[, 2], view$axes, ...)
  if (strips) graphics::axis(2, seq_along(fit$size))
  draw_marks(marks, scene)
  if (!strips) extent
}

draw_marks <- function(marks, scene) {
  graphics::points(marks$points, col = scene$col[scene$labels], pch = scene$pch, cex = scene$cex)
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
  if (keyed) draw_page_legend(scene$col, if (!is.null(marks$tips)) arrow_key)
  NULL
}

draw_page_legend <- function(col, key) {
  old <- graphics::par(c("mfrow", "cex", "oma", "mar"))
  on.exit(graphics::par(old))
  graphics::par(fig = c(0, 1, 0, 1), oma = rep(0, 4), mar = rep(0, 4), new = TRUE)
  graphics::plot.new()
  if (length(col) <= most_in_legend) {
    graphics::legend(
      "bottom", legend = seq_along(col), fill = col, horiz = TRUE, bty = "n", cex = 0.8,
      title = key %||% "Cluster", title.col = "grey30"
    )
  }
}

plot_regions <- function(fit, scene, ...) {
  check_plane(fit)
  view <- view_of(fit, scene$rows)
  marks <- marks_of(fit, scene, view$project)
  extent <- do.call(rbind, marks)
  open_plot(extent[, 1], extent[, 2], view$axes, ...)

  across <- seq(0, 1, length.out = region_steps)
  x <- sort(graphics::grconvertX(across, "npc"))
  y <- sort(graphics::grconvertY(across, "npc"))
  regions <- regions_of(fit, x, y)
  graphics::image(
    x, y, matrix(regions$nearest, region_steps), breaks = 0.5 + 0:length(fit$size),
    col = tint(scene$col), add = TRUE,
    useRaster = identical(grDevices::dev.capabilities("rasterImage")$rasterImage, "yes")
  )
  draw_contours(x, y, regions$least, regions$levels, "grey60")
  for (margin in border_margins(regions$losses)) draw_contours(x, y, margin, 0, "grey25")
  draw_marks(marks, scene)
  graphics::box()
  extent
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
