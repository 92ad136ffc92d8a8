# Series as they were measured, in a panel for each channel and any cluster.

# Beyond so many rows of panels, the clusters of one channel wrap into columns.
most_panel_rows <- 6

# A line for each measurement of the `chosen` series, in the order of time.
series_frame <- function(x, raw, chosen, shifts = NULL) {
  titles <- channel_titles(x$smoother)
  channels <- in_channel_order(some_measurements(raw, chosen), x$smoother)
  lines <- Map(channels, titles, f = function(own, title) {
    own <- as_long(own, x$smoother)
    seen <- which(!is.na(own$values))
    seen <- seen[order(own$curve[seen], own$times[seen])]
    line <- own$curve[seen] + 1L
    times <- own$times[seen] - (shifts[chosen][line] %||% 0)
    data.frame(
      line = line, channel = factor(title, titles), x = on_clock(times, layout_of(x)$clock),
      y = own$values[seen]
    )
  })
  do.call(rbind, unname(lines))
}

series_axes <- function(x, is_shifted = FALSE) {
  layout <- layout_of(x)
  list(
    xlab = paste0(layout$time %||% "Time", if (is_shifted) ", less the shift"),
    ylab = if (length(layout$value) == 1) layout$value else "value"
  )
}

typical_lines <- function(fit, data) {
  typical <- typical_series(fit, data)
  raw <- raw_curves(fit, data %||% fit$data, "data")
  shifts <- shifts_of(fit, raw)
  frame <- series_frame(fit, raw, typical$position, shifts)
  frame[c("cluster", "rank")] <- typical[frame$line, c("cluster", "rank")]
  list(frame = frame, axes = series_axes(fit, !is.null(shifts)))
}

# Runs `draw` for each of so many panels. One alone keeps its place in the caller's layout.
in_panels <- function(count, columns = ceiling(count / most_panel_rows), draw) {
  if (count > 1) {
    old <- graphics::par(c("mfrow", "cex", "mar", "mgp"))
    on.exit(graphics::par(old))
    graphics::par(
      mfrow = c(ceiling(count / columns), columns), mar = c(3, 3, 1.5, 1), mgp = c(1.8, 0.6, 0)
    )
  }
  for (panel in seq_len(count)) draw(panel)
}

draw_series <- function(frame, col, lwd = 1) {
  for (own in split(frame, frame$line)) {
    graphics::lines(own$x, own$y, type = if (nrow(own) > 1) "l" else "p", col = col, lwd = lwd)
  }
}

plot_series <- function(fit, data, col, ...) {
  lines <- typical_lines(fit, data)
  channels <- split(lines$frame, lines$frame$channel)
  clusters <- which(table(lines$frame$cluster) > 0)
  several <- length(channels) > 1
  columns <- if (several) length(channels) else ceiling(length(clusters) / most_panel_rows)
  in_panels(length(clusters) * length(channels), columns, function(panel) {
    cluster <- clusters[(panel - 1) %/% length(channels) + 1]
    channel <- (panel - 1) %% length(channels) + 1
    all <- channels[[channel]]
    axes <- c(lines$axes, main = paste("Cluster", cluster), cex.main = 1)
    if (several) axes$ylab <- names(channels)[channel]
    open_plot(all$x, all$y, axes, ...)
    own <- all[all$cluster == cluster, ]
    draw_series(own[own$rank > 1, ], grDevices::adjustcolor(col[cluster], 0.45))
    draw_series(own[own$rank == 1, ], col[cluster], 2)
  })
}

#' @rdname series_features
#' @param col The colour of the series.
#' @export
plot.geomexp_features <- function(x, col = grDevices::adjustcolor("black", 0.35), ...) {
  frame <- series_frame(x, x$raw, seq_len(nrow(x)))
  channels <- split(frame, frame$channel)
  in_panels(length(channels), draw = function(channel) {
    axes <- series_axes(x)
    if (length(channels) > 1) axes$ylab <- names(channels)[channel]
    open_plot(channels[[channel]]$x, channels[[channel]]$y, axes, ...)
    draw_series(channels[[channel]], col)
  })
  invisible(x)
}

gg_series <- function(fit, data) {
  lines <- typical_lines(fit, data)
  frame <- lines$frame
  frame$panel <- frame$cluster
  levels(frame$panel) <- paste("Cluster", levels(frame$cluster))
  each <- ggplot2::aes(group = .data$line, colour = .data$cluster)
  gg_start(frame, lines$axes) +
    ggplot2::geom_line(each, frame[frame$rank > 1, ], alpha = 0.45, linewidth = 0.4) +
    ggplot2::geom_line(each, frame[frame$rank == 1, ], linewidth = 0.8) + gg_colours() +
    ggplot2::guides(colour = "none") +
    if (nlevels(frame$channel) > 1) {
      ggplot2::facet_grid(channel ~ panel, scales = "free_y")
    } else {
      ggplot2::facet_wrap("panel", ncol = ceiling(nlevels(frame$panel) / most_panel_rows))
    }
}
