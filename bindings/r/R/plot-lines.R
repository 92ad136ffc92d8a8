# Curves, profiles, and measures against a radius or against k.

# Several channels get a panel each, and the first of them the legend.
plot_channels <- function(channels, scene, legend, ...) {
  in_panels(length(channels), draw = function(j) {
    scene$keyed <- scene$keyed && j == 1
    drawn <- plot_curves(channels[[j]], scene, ...)
    draw_cluster_legend(drawn, scene, legend)
  })
}

plot_curves <- function(curves, scene, ...) {
  open_plot(curves$grid, c(curves$rows, curves$bold, curves$tails), curves$axes, ...)
  grid <- as.double(curves$grid)
  faint <- grDevices::adjustcolor(colours_of(scene$labels, scene), alpha.f = 0.3)
  draw_curves(curves, faint)
  if (!is.null(curves$tails)) {
    graphics::matlines(grid, t(curves$tails), col = darker(scene$col), lty = 2, lwd = 2)
    if (scene$keyed) draw_key(tail_key)
  }
  graphics::matlines(grid, t(curves$bold), col = "black", lty = 1, lwd = 5)
  graphics::matlines(grid, t(curves$bold), col = scene$col, lty = 1, lwd = 3)
  cbind(as.double(curves$times), c(curves$rows))
}

draw_curves <- function(curves, col) {
  times <- matrix(as.double(curves$times), nrow(curves$rows))
  graphics::matlines(t(times), t(curves$rows), col = col, lty = 1)
  lone <- lone_points(curves)
  graphics::points(times[lone], curves$rows[lone], pch = 20, col = rep_len(col, nrow(times))[lone])
}

darker <- function(col) grDevices::adjustcolor(col, red.f = 0.7, green.f = 0.7, blue.f = 0.7)

plot_profiles <- function(profiles, scene, ...) {
  at <- seq_along(profiles$columns)
  open_plot(range(at) + c(-0.3, 0.3), c(0, profiles$means), c(profiles$axes, xaxt = "n"), ...)
  # axis() drops labels that would touch, so they turn upright where they do not fit.
  widest <- max(graphics::strwidth(paste0(profiles$columns, "m"), cex = 0.8))
  graphics::axis(1, at, profiles$columns, cex.axis = 0.8, las = if (widest > 1) 2 else 1)
  graphics::abline(h = 0, col = "grey70")
  graphics::matlines(at, t(profiles$means), type = "o", col = scene$col, lty = 1, lwd = 2, pch = 16)
  along_lines(at, asplit(profiles$means, 1))
}

# Points along the lines as well as at their corners.
along_lines <- function(x, lines) {
  do.call(rbind, lapply(lines, function(y) {
    if (length(unique(x[is.finite(y)])) < 2) {
      return(cbind(x, y))
    }
    do.call(cbind, stats::approx(x, y, ties = mean))
  }))
}

#' @rdname sweep_k
#' @export
plot.geomexp_sweep <- function(x, ...) {
  trace <- sweep_trace(x)
  if (length(trace$lines) == 1) {
    plot_trace(trace, ...)
  } else if (prod(graphics::par("mfrow")) > 1) {
    plot_overlaid(trace, ...)
  } else {
    old <- graphics::par(c("mfrow", "cex"))
    on.exit(graphics::par(old))
    graphics::par(mfrow = c(1, length(trace$lines)), cex = old$cex)
    for (title in names(trace$lines)) {
      plot_trace(replace(trace, "lines", list(trace$lines[title])), ...)
    }
  }
  invisible(x)
}

# All of its lines in the next panel.
plot_trace <- function(trace, ..., y_title = names(trace$lines)) {
  values <- unlist(trace$lines)
  axes <- list(xlab = trace$title, ylab = y_title, xaxt = "n")
  open_plot(c(trace$x, trace$chosen), if (any(is.finite(values))) values else 0, axes, ...)
  graphics::axis(1, trace$ticks)
  graphics::abline(v = trace$chosen, lty = 2, col = "grey40")
  rising <- order(trace$x)
  for (j in seq_along(trace$lines)) {
    graphics::lines(trace$x[rising], trace$lines[[j]][rising], type = "o", pch = line_symbols[j])
  }
}

line_symbols <- c(16, 2, 0, 4)

# Within the caller's layout a sweep takes one panel, so the objective is scaled to share its axis.
plot_overlaid <- function(trace, ...) {
  large <- !names(trace$lines) %in% c("Mean silhouette", "Stability")
  trace$lines[large] <- lapply(trace$lines[large], function(y) y / max(abs(y), na.rm = TRUE))
  names(trace$lines)[large] <- paste(names(trace$lines)[large], "/ largest")
  plot_trace(trace, ..., y_title = "")
  draw_legend(
    c("bottomleft", "topright", "bottomright", "topleft", "right"),
    along_lines(trace$x, trace$lines), legend = names(trace$lines), pch = line_symbols, lty = 1
  )
}
