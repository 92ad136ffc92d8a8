# nolint start: object_name_linter. lintr cannot see generics in a package that is only suggested.

# ggplot2 supplies it inside aes().
utils::globalVariables(".data")

#' @rdname plot.geomexp_fit
#' @method autoplot geomexp_fit
#' @rawNamespace S3method(ggplot2::autoplot, geomexp_fit)
autoplot.geomexp_fit <- function(object, data = NULL, type = NULL, grid = NULL, ...,
                                 columns = NULL) {
  type <- plot_type(object, type)
  check_measure_dots(data, ...)
  trace <- trace_of(object, type)
  if (!is.null(trace)) {
    return(gg_trace(trace))
  }
  if (type == "series") {
    return(gg_series(object, data))
  }
  if (type == "silhouette") {
    return(gg_silhouette(silhouette_bars(object, data)))
  }
  if (type == "profiles" && is_mixed(object)) {
    return(autoplot.geomexp_description(describe_clusters(object, data)))
  }
  scene <- scene_of(object, data, type)
  clusters <- seq_along(object$size)
  # An outlier becomes NA, which ggplot2 draws in grey.
  scene$cluster <- function(labels = clusters) factor(unname(labels), clusters)
  picture <- switch(type,
    points = gg_points(object, scene),
    uncertainty = gg_points(object, scene) + ggplot2::labs(caption = uncertainty_key),
    density = gg_density(object, scene),
    regions = gg_points(object, scene, under = gg_regions),
    pairs = gg_pairs(object, scene, columns),
    curves = gg_curves(curves_of(object, scene, grid), scene),
    profiles = gg_profiles(profiles_of(object, scene), scene)
  )
  picture + ggplot2::labs(colour = "Cluster", fill = "Cluster")
}

#' @rdname sweep_k
#' @param object A sweep.
#' @method autoplot geomexp_sweep
#' @rawNamespace S3method(ggplot2::autoplot, geomexp_sweep)
autoplot.geomexp_sweep <- function(object, ...) {
  chkDots(...)
  k <- suggested_k(object)
  caption <- if (!is.na(k)) paste0("Dashed: k = ", k, ", by ", attr(k, "rule"))
  gg_trace(sweep_trace(object)) + ggplot2::labs(caption = caption)
}

#' @rdname describe_clusters
#' @method autoplot geomexp_description
#' @rawNamespace S3method(ggplot2::autoplot, geomexp_description)
autoplot.geomexp_description <- function(object, most = 8, ...) {
  chkDots(...)
  marks <- description_marks(object, most)
  lines <- marks$lines
  own <- ggplot2::aes(xmin = .data$from, xmax = .data$to, colour = factor(.data$cluster))
  gg_start(marks$points, marks$axes) +
    ggplot2::geom_linerange(
      ggplot2::aes(ymin = .data$y - 0.42, ymax = .data$y + 0.42), lines, colour = outlier_colour
    ) +
    ggplot2::geom_linerange(own, linewidth = 0.8, na.rm = TRUE) +
    ggplot2::geom_point(own["colour"], shape = marks$points$symbol, size = 2, na.rm = TRUE) +
    ggplot2::scale_y_continuous(breaks = lines$y, labels = lines$title) +
    ggplot2::theme(panel.grid.major.y = ggplot2::element_blank()) +
    ggplot2::expand_limits(x = c(0, 100)) + ggplot2::labs(colour = "Cluster")
}

# nolint end

gg_silhouette <- function(silhouette) {
  edges <- ggplot2::aes(
    xmin = 0, xmax = .data$x, ymin = .data$y - 0.5, ymax = .data$y + 0.5,
    fill = factor(.data$cluster)
  )
  gg_start(silhouette$bars, silhouette$axes) + ggplot2::geom_rect(edges, show.legend = FALSE) +
    ggplot2::geom_vline(xintercept = silhouette$mean, linetype = 2, colour = "grey30") +
    ggplot2::scale_y_continuous(
      breaks = unname(silhouette$ticks), labels = silhouette$titles, minor_breaks = NULL
    ) +
    ggplot2::expand_limits(x = 1) + ggplot2::labs(caption = mean_key(silhouette))
}

gg_start <- function(frame, axes) {
  ggplot2::ggplot(frame, ggplot2::aes(.data$x, .data$y)) +
    ggplot2::labs(x = axes$xlab, y = axes$ylab)
}

gg_points <- function(fit, scene, view = view_of(fit, scene$rows), under = function(...) NULL) {
  marks <- marks_of(fit, scene, view$project)
  frames <- mark_frames(marks, scene)
  gg_start(frames$points, view$axes) +
    under(fit, scene, view, marks) + gg_marks(frames, 1.2 * point_sizes(scene)) +
    (if (!is.null(view$axes$asp)) ggplot2::coord_fixed()) +
    (if (isTRUE(view$strips)) {
      ggplot2::scale_y_continuous(breaks = strips_of(fit, scene), labels = label_titles)
    })
}

gg_density <- function(fit, scene) {
  check_mixture(fit, "a density")
  view <- view_of(fit, scene$rows)
  if (!isTRUE(view$strips)) {
    return(gg_points(fit, scene, view, gg_contours))
  }
  line <- density_line(fit, scene)
  rows <- data.frame(x = c(scene$rows), y = 0, cluster = scene$cluster(scene$labels))
  gg_start(data.frame(line[c("x", "y")]), line$axes) + ggplot2::geom_line() +
    ggplot2::geom_rug(ggplot2::aes(colour = .data$cluster), rows, sides = "b") + gg_colours()
}

gg_contours <- function(fit, scene, view, marks) {
  points <- marks$points
  density <- density_of(fit, view, points, even_side(points[, 1]), even_side(points[, 2]))
  cells <- data.frame(x = density$cells[, 1], y = density$cells[, 2], z = density$values)
  list(
    ggplot2::geom_contour(
      ggplot2::aes(z = .data$z), cells, breaks = density$levels, colour = "grey40"
    ),
    ggplot2::labs(caption = density_key)
  )
}

mark_frames <- function(marks, scene, across = 1, up = 2) {
  frame <- function(values, cluster) {
    data.frame(x = unname(values[, across]), y = unname(values[, up]), cluster = cluster)
  }
  frames <- list(points = frame(marks$points, scene$cluster(scene$labels)))
  if (!is.null(marks$centers)) frames$centers <- frame(marks$centers, scene$cluster())
  if (!is.null(marks$tips) && any(marks$tips != marks$centers)) {
    frames$centers[c("tip_x", "tip_y")] <- frame(marks$tips, scene$cluster())[1:2]
  }
  frames
}

gg_marks <- function(frames, size) {
  centers <- frames$centers
  arrows <- if (!is.null(centers$tip_x)) {
    head <- ggplot2::arrow(length = ggplot2::unit(0.08, "inches"))
    tips <- ggplot2::aes(xend = .data$tip_x, yend = .data$tip_y)
    list(ggplot2::geom_segment(tips, centers, arrow = head), ggplot2::labs(caption = arrow_key))
  }
  c(
    ggplot2::geom_point(ggplot2::aes(colour = .data$cluster), size = size, na.rm = TRUE), arrows,
    if (!is.null(centers)) {
      ggplot2::geom_point(
        ggplot2::aes(fill = .data$cluster), centers, shape = 21, size = 3, show.legend = FALSE
      )
    },
    gg_colours()
  )
}

gg_colours <- function() {
  ggplot2::scale_colour_hue(
    drop = FALSE, labels = label_titles, na.value = outlier_colour, aesthetics = c("colour", "fill")
  )
}

gg_regions <- function(fit, scene, view, marks) {
  check_plane(fit)
  extent <- do.call(rbind, marks)
  regions <- regions_of(fit, even_side(extent[, 1]), even_side(extent[, 2]))
  cells <- data.frame(
    x = regions$cells[, 1], y = regions$cells[, 2], cluster = scene$cluster(regions$nearest),
    loss = regions$least
  )
  list(
    ggplot2::geom_raster(
      ggplot2::aes(fill = .data$cluster), cells, alpha = 0.15, show.legend = FALSE
    ),
    if (length(regions$levels) > 0) {
      ggplot2::geom_contour(
        ggplot2::aes(z = .data$loss), cells, breaks = regions$levels, colour = "grey60"
      )
    },
    ggplot2::coord_cartesian(expand = FALSE)
  )
}

gg_pairs <- function(fit, scene, columns) {
  columns <- pair_columns(scene$rows, columns)
  marks <- marks_of(fit, scene, function(values, labels) values)
  titles <- make.unique(column_labels(scene$rows))
  title <- function(j) factor(titles[j], titles[columns])
  panels <- utils::combn(columns, 2, simplify = FALSE, FUN = function(pair) {
    frames <- mark_frames(marks, scene, pair[1], pair[2])
    lapply(frames, cbind, across = title(pair[1]), up = title(pair[2]))
  })
  frames <- do.call(Map, c(list(f = rbind), panels))
  gg_start(frames$points, NULL) + gg_marks(frames, size = 0.6) +
    ggplot2::facet_grid(up ~ across, scales = "free", switch = "both")
}

# A row for each value of a matrix whose rows are lines over `x`.
line_frame <- function(values, x, cluster) {
  data.frame(x = x[col(values)], y = c(values), line = c(row(values)), cluster = cluster)
}

gg_curves <- function(channels, scene) {
  lines <- ggplot2::aes(group = .data$line, colour = .data$cluster)
  titles <- vapply(channels, function(own) own$axes$ylab, "")
  stacked <- function(frame_of) {
    frames <- lapply(channels, frame_of)
    channel <- rep(factor(titles, titles), vapply(frames, nrow, 0L))
    cbind(do.call(rbind, frames), channel = channel)
  }
  rows_of <- function(own) {
    replace(line_frame(own$rows, own$grid, scene$cluster(scene$labels)), "x", list(own$times))
  }
  bold <- stacked(function(own) line_frame(own$bold, own$grid, scene$cluster()))
  lone <- stacked(function(own) rows_of(own)[lone_points(own), ])
  gg_start(stacked(rows_of), channels[[1]]$axes) +
    ggplot2::geom_line(lines, alpha = 0.35, na.rm = TRUE) +
    (if (length(channels) > 1) {
      list(ggplot2::facet_grid(channel ~ ., scales = "free_y"), ggplot2::labs(y = NULL))
    }) +
    (if (nrow(lone) > 0) ggplot2::geom_point(lines, lone, alpha = 0.35, na.rm = TRUE)) +
    ggplot2::geom_line(ggplot2::aes(group = .data$line), bold, linewidth = 1.8, na.rm = TRUE) +
    ggplot2::geom_line(lines, bold, linewidth = 1.1, na.rm = TRUE) + gg_colours() +
    (if (!is.null(channels[[1]]$tails)) {
      tails <- stacked(function(own) line_frame(own$tails, own$grid, scene$cluster()))
      list(
        ggplot2::geom_line(lines, tails, linewidth = 1, linetype = 2, na.rm = TRUE),
        ggplot2::labs(caption = tail_key)
      )
    })
}

gg_profiles <- function(profiles, scene) {
  at <- seq_along(profiles$columns)
  lines <- ggplot2::aes(colour = .data$cluster)
  gg_start(line_frame(profiles$means, at, scene$cluster()), profiles$axes) +
    ggplot2::geom_hline(yintercept = 0, colour = "grey60") +
    (if (length(at) > 1) ggplot2::geom_line(lines, na.rm = TRUE)) +
    ggplot2::geom_point(lines, na.rm = TRUE) + gg_colours() +
    ggplot2::scale_x_continuous(
      breaks = at, labels = profiles$columns, minor_breaks = NULL,
      guide = ggplot2::guide_axis(angle = 30)
    )
}

gg_trace <- function(trace) {
  titles <- names(trace$lines)
  frame <- data.frame(
    x = trace$x, y = unlist(trace$lines, use.names = FALSE),
    measure = factor(rep(titles, each = length(trace$x)), titles)
  )
  gg_start(frame, list(xlab = trace$title)) +
    ggplot2::geom_vline(xintercept = c(trace$chosen), linetype = 2, colour = "grey40") +
    ggplot2::geom_line(na.rm = TRUE) + ggplot2::geom_point(na.rm = TRUE) +
    ggplot2::scale_x_continuous(breaks = trace$ticks %||% ggplot2::waiver(), minor_breaks = NULL) +
    ggplot2::facet_wrap("measure", scales = "free_y")
}
