# Pictures with a line for each column of a description, or for each row of a silhouette.

# Everything is in percent: of all rows that lie below a quartile, or of a cluster that has a level.
description_marks <- function(x, most) {
  rows <- profile_rows(x, most)
  if (nrow(rows) == 0) abort("argument", "this description has no column to plot")
  is_level <- !is.na(x$level[rows])
  at <- rev(seq_len(nrow(rows)))
  meanings <- c(
    if (!all(is_level)) "Percentile: median and quartiles",
    if (any(is_level)) "squares: share of the cluster, %"
  )
  list(
    points = data.frame(
      x = 100 * ifelse(is_level, x$share[rows], x$median_rank[rows]),
      y = at[row(rows)] - 0.75 * ((c(col(rows)) - 0.5) / ncol(rows) - 0.5),
      from = 100 * x$lower_rank[rows], to = 100 * x$upper_rank[rows], cluster = c(col(rows)),
      symbol = ifelse(is_level, 15, 16)
    ),
    lines = data.frame(
      x = 100 * ifelse(is_level[seq_along(at)], x$overall_share[rows[, 1]], 0.5), y = at,
      title = rownames(rows)
    ),
    axes = list(xlab = paste(meanings, collapse = "; "), ylab = "")
  )
}

#' @rdname describe_clusters
#' @param col A colour for each cluster.
#' @export
plot.geomexp_description <- function(x, most = 8,
                                     col = grDevices::hcl.colors(max(x$cluster), "Dark 3"), ...) {
  marks <- description_marks(x, most)
  points <- marks$points
  lines <- marks$lines
  col <- rep_len(col, max(points$cluster))
  margins <- graphics::par("mai")
  widest <- max(graphics::strwidth(lines$title, "inches", cex = 0.8))
  margins[2] <- min(widest + 0.3, graphics::par("fin")[1] / 2)
  old <- graphics::par(mai = margins)
  on.exit(graphics::par(old))
  open_plot(c(0, 100), c(0.5, nrow(lines) + 0.5), c(marks$axes, yaxt = "n", yaxs = "i"), ...)
  stripes <- lines$y[seq(1, nrow(lines), 2)]
  graphics::rect(-10, stripes - 0.5, 110, stripes + 0.5, col = "grey95", border = NA)
  graphics::segments(lines$x, lines$y - 0.42, lines$x, lines$y + 0.42, col = outlier_colour)
  graphics::segments(points$from, points$y, points$to, points$y, col = col[points$cluster], lwd = 2)
  graphics::points(points$x, points$y, pch = points$symbol, col = col[points$cluster])
  graphics::mtext(lines$title, 2, 0.5, at = lines$y, las = 1, cex = 0.8 * graphics::par("cex"))
  graphics::box()
  if (length(col) <= most_in_legend) {
    graphics::legend(
      "bottom", legend = seq_along(col), fill = col, horiz = TRUE, inset = 1, xpd = NA, bty = "n",
      cex = 0.8, title = if (is.null(list(...)[["main"]])) "Cluster"
    )
  }
  invisible(x)
}

# Each row's width, falling within its cluster, with a gap between clusters.
silhouette_bars <- function(fit, data) {
  table <- own_rows(fit, data)
  widths <- silhouette_widths(fit, data, progress = FALSE)
  labels <- as_given(own_labels(fit), table)
  bars <- data.frame(x = unname(widths), cluster = unname(labels))[!is.na(widths), ]
  bars <- bars[order(bars$cluster, -bars$x), ]
  bars$y <- -(seq_len(nrow(bars)) + 0.02 * nrow(bars) * bars$cluster)
  each <- split(bars, bars$cluster)
  list(
    bars = bars, mean = mean(bars$x), ticks = vapply(each, function(own) mean(own$y), 0),
    titles = paste0(names(each), " (", vapply(each, nrow, 0L), ")"),
    axes = list(xlab = "Silhouette width", ylab = "Cluster (size)")
  )
}

plot_silhouette <- function(silhouette, col, ...) {
  bars <- silhouette$bars
  open_plot(c(0, 1, bars$x), c(bars$y - 0.5, bars$y + 0.5), c(silhouette$axes, yaxt = "n"), ...)
  for (own in split(bars, bars$cluster)) {
    edges <- c(rbind(own$y + 0.5, own$y - 0.5))
    graphics::polygon(
      c(0, rep(own$x, each = 2), 0), c(edges[1], edges, edges[length(edges)]),
      col = col[own$cluster[1]], border = NA
    )
  }
  graphics::abline(v = silhouette$mean, lty = 2, col = "grey30")
  graphics::axis(2, silhouette$ticks, silhouette$titles, las = 1, cex.axis = 0.7, tick = FALSE,
                 line = -0.7)
  draw_key(mean_key(silhouette))
}

mean_key <- function(silhouette) sprintf("Dashed: the mean width, %.2f", silhouette$mean)
