# What the plots show, as numbers. plot() and autoplot() only draw it.

# Cells along each side of the picture of the regions.
region_steps <- 200

# A legend with more entries would hide the picture.
most_in_legend <- 12

# More panels to a side would be too small to read.
most_in_pairs <- 8

arrow_key <- "Arrows are the indices: each cluster's tail lies the opposite way"

tail_key <- "Each cluster's tail lies from its centre toward the dashed curve"

plot_types <- c(
  "points", "regions", "curves", "radius", "pairs", "profiles", "density", "uncertainty",
  "criterion", "series", "silhouette"
)

plot_type <- function(fit, type) {
  if (is.null(type) && has_curves(fit)) type <- "curves"
  type <- as_choice(type, "type", plot_types)
  if (type == "curves" && has_features(fit)) "series" else type
}

# The rows as a matrix, with their labels and losses. A row with holes is placed where it is filled.
scene_of <- function(fit, data, type = "points") {
  scene <- labelled_scene(fit, data)
  if (type == "uncertainty") {
    scene$uncertainty <- uncertainty_of(predict_probabilities(fit, matrix_table(scene$rows)))
  }
  if (type == "curves" && has_curves(fit)) {
    raw <- raw_curves(fit, data %||% fit$data, "data")
    scene$spans <- observed_spans(raw, fit$smoother, shifts_of(fit, raw))
  }
  if (anyNA(scene$rows) && !type %in% c("curves", "profiles")) {
    scene$rows[] <- filled_rows(fit, matrix_table(scene$rows))
  }
  scene
}

labelled_scene <- function(fit, data) {
  own_scene <- function(table) {
    list(
      rows = fit_cells(fit, table), labels = own_labels(fit), losses = fit$row_losses,
      weights = fit$settings$weights
    )
  }
  if (is_precomputed(fit)) {
    if (is.null(data)) abort("argument", "a precomputed kernel needs coordinates in `data`")
    return(own_scene(in_fit_order(fit, as_table(data, "data"), "data")))
  }
  if (is.null(data)) {
    return(own_scene(own_rows(fit, NULL)))
  }
  table <- read_rows(fit, data, "data")
  list(
    rows = fit_cells(fit, table), labels = predict_labels(fit, table),
    losses = row_minima(predict_losses(fit, table))
  )
}

# With the fit's own codes, as its centres have.
fit_cells <- function(fit, table) {
  if (is_mixed(fit)) predict_values(fit, table, "cells", table$columns) else table_matrix(table)
}

column_labels <- function(rows) colnames(rows) %||% paste("Column", seq_len(ncol(rows)))

# How rows with their labels become points in the plane, and what the axes are called.
view_of <- function(fit, rows) {
  names <- column_labels(rows)
  if (ncol(rows) == 1) {
    return(strip_view(identity, names))
  }
  if (ncol(rows) == 2 || nrow(rows) == 1) {
    return(list(
      project = function(values, labels) values[, 1:2, drop = FALSE],
      axes = list(xlab = names[1], ylab = names[2])
    ))
  }
  own_space <- function(values) {
    if (is_precomputed(fit)) {
      return(unname(values))
    }
    predict_coordinates(fit, matrix_table(unname(values)))
  }
  mapped <- own_space(rows)
  # A mixture does not depend on the units of the columns, so neither does its picture.
  spreads <- if (is_mixture(fit) && !has_curves(fit)) apply(mapped, 2, stats::sd) else FALSE
  if (is.numeric(spreads)) spreads[spreads == 0] <- 1
  pca <- stats::prcomp(mapped, scale. = spreads, rank. = 2)
  scores <- function(values) predict(pca, own_space(values))
  if (ncol(pca$rotation) == 1) {
    return(strip_view(scores, "PC1"))
  }
  titles <- sprintf("PC%d (%.0f%% of variance)", 1:2, 100 * pca$sdev[1:2]^2 / sum(pca$sdev^2))
  list(
    project = function(values, labels) scores(values),
    axes = list(xlab = titles[1], ylab = titles[2], asp = 1)
  )
}

# One dimension: a strip for each cluster.
strip_view <- function(position, title) {
  list(
    project = function(values, labels) cbind(position(values), labels), strips = TRUE,
    axes = list(xlab = title, ylab = "Cluster", yaxt = "n")
  )
}

# The rows, and where the fit has them its centres and the tips of its arrows.
marks_of <- function(fit, scene, project) {
  marks <- list(points = project(scene$rows, scene$labels))
  if (!has_kernel(fit)) {
    clusters <- seq_along(fit$size)
    marks$centers <- project(fit$centers, clusters)
    if (has_indices(fit)) marks$tips <- project(fit$centers + index_arrows(fit), clusters)
  }
  marks
}

# The strips of a view of one dimension, where outliers have their own.
strips_of <- function(fit, scene) sort(union(scene$labels, seq_along(fit$size)))

# An index has no unit, so it is drawn at about twice the cluster's radius.
index_arrows <- function(fit) {
  2 * sqrt(2 * fit$cluster_losses / pmax(fit$cluster_weights, .Machine$double.xmin)) * fit$indices
}

# A point toward each cluster's tail, or NULL. A mixture's indices are not in the columns of the
# data, but its mean lies from its centre toward its tail.
tail_points <- function(fit) {
  if (!has_kernel(fit) && any(fit$indices != 0)) {
    if (is_mixture(fit)) fit$cluster_means else fit$centers - index_arrows(fit)
  }
}

pair_columns <- function(rows, columns) {
  labels <- column_labels(rows)
  columns <- columns %||% seq_len(min(ncol(rows), most_in_pairs))
  chosen <- match(columns, if (is.character(columns)) labels else seq_along(labels))
  if (length(chosen) < 2 || anyNA(chosen)) {
    abort("shape", "pairs need two or more of the columns ", quoted(labels))
  }
  chosen
}

check_plane <- function(fit) {
  if (is_precomputed(fit)) abort("unsupported", "a precomputed kernel has no regions to draw")
  if (fit$n_columns != 2) abort("shape", "regions need 2 columns, but the fit has ", fit$n_columns)
}

# Every cluster's loss over the grid of `x` by `y`, with `x` changing fastest.
regions_of <- function(fit, x, y) {
  cells <- cbind(rep(x, length(y)), rep(y, each = length(x)))
  losses <- predict_losses(fit, matrix_table(cells))
  least <- row_minima(losses)
  levels <- unique(stats::quantile(least, (1:7 / 8)^2, names = FALSE))
  list(
    cells = cells, losses = losses, nearest = max.col(-losses, "first"), least = least,
    # Under the neighbours kernel the loss can be flat, and then has no contours.
    levels = levels[levels > min(least) & levels < max(least)]
  )
}

# The lines of each channel.
curves_of <- function(fit, scene, grid) {
  if (has_curves(fit)) {
    bold <- if (has_kernel(fit)) fit$cluster_means else fit$centers
    lines <- list(rows = scene$rows, bold = bold, tails = tail_points(fit))
    return(smooth_lines(fit, lines, grid, scene$spans))
  }
  rows <- scene$rows
  bold <- fit$centers
  if (has_kernel(fit)) {
    by_loss <- order(scene$losses)
    bold <- rows[by_loss[match(seq_along(fit$size), scene$labels[by_loss])], , drop = FALSE]
  }
  grid <- as_numbers(grid %||% seq_len(ncol(rows)), "grid", ncol(rows))
  list(list(
    grid = grid, rows = rows, times = grid[col(rows)], bold = bold, tails = tail_points(fit),
    axes = list(xlab = "Position", ylab = "Value")
  ))
}

# Matrices of coefficients as lines, for each channel. `x` is smoothed curves or a fit of them.
smooth_lines <- function(x, coefficients, grid, spans) {
  layout <- layout_of(x)
  grid <- grid %||% on_clock(even_grid(x), layout$clock)
  lines <- lapply(Filter(Negate(is.null), coefficients), curve_values, x = x, grid = grid)
  kind <- c("", "Slope of ", "Curvature of ")[1 + smoother_result("derivative", x$smoother)]
  titles <- if (length(spans) > 1) channel_titles(x$smoother) else layout$value %||% "value"
  grid <- attr(lines$rows, "grid")
  lapply(seq_along(spans), function(j) {
    if (length(spans) > 1) lines <- lapply(lines, function(own) matrix(own[, , j], nrow(own)))
    cut <- cut_to_spans(lines$rows, as_times(grid, "grid"), spans[[j]])
    lines$rows <- cut$values
    axes <- list(xlab = layout$time %||% "Time", ylab = paste0(kind, titles[j]))
    c(lines, list(grid = grid, times = on_clock(cut$times, clock_of(grid)), axes = axes))
  })
}

# Each line only where its curve was observed: points beyond that move to the nearer end.
cut_to_spans <- function(values, grid, spans) {
  times <- matrix(pmin(pmax(grid[col(values)], spans[, 1]), spans[, 2]), nrow(values))
  for (i in which(spans[, 1] > min(grid) | spans[, 2] < max(grid))) {
    values[i, ] <- if (length(grid) < 2) NA else stats::approx(grid, values[i, ], times[i, ])$y
  }
  list(times = c(times), values = values)
}

# The rows whose line is one point, and so would not show.
lone_points <- function(curves) {
  times <- matrix(as.double(curves$times), nrow(curves$rows))
  which(times[, 1] == times[, ncol(times)])
}

# Each cluster's mean in each column, in standard deviations from the mean of all the rows drawn.
profiles_of <- function(fit, scene) {
  weights <- scene$weights %||% 1
  average <- function(values, weights) {
    colSums(weights * values, na.rm = TRUE) / colSums(weights * !is.na(values))
  }
  offsets <- sweep(scene$rows, 2, average(scene$rows, weights))
  spread <- sqrt(average(offsets^2, weights))
  standard <- sweep(offsets, 2, ifelse(spread > 0, spread, 1), "/")
  means <- lapply(seq_along(fit$size), function(j) average(standard, weights * (scene$labels == j)))
  list(
    means = do.call(rbind, means), columns = column_labels(scene$rows),
    axes = list(xlab = "", ylab = "Cluster mean, in standard deviations")
  )
}

# A line through what a rule tried, and its choice.
radius_trace <- function(fit) {
  profile <- fit$radius_profile %||%
    abort("argument", "only a fit with `index_radius` \"auto\" or \"skewness\" has radii to plot")
  rule <- fit$settings$options$index_radius_rule$value %||% "unknown"
  title <- switch(rule,
    auto = "Criterion (lower is better)",
    skewness = "Mean absolute skewness",
    "Criterion"
  )
  list(
    x = profile$radius, lines = stats::setNames(list(profile$criterion), title),
    title = "Index radius", chosen = fit$index_radius
  )
}

criterion_trace <- function(fit) {
  if (!chose_k(fit)) abort("argument", "only a mixture with a range of `k` has a criterion to plot")
  profile <- fit$k_profile
  list(
    x = profile$k, lines = list(`Criterion (lower is better)` = profile$criterion), title = "k",
    ticks = profile$k, chosen = length(fit$size)
  )
}

# NULL for a type that draws rows.
trace_of <- function(fit, type) {
  switch(type, radius = radius_trace(fit), criterion = criterion_trace(fit))
}

sweep_trace <- function(sweep) {
  titles <- c(
    objective = "Objective", silhouette = "Mean silhouette", stability = "Stability",
    criterion = "Criterion"
  )
  lines <- as.list(sweep)[intersect(names(titles), names(sweep))]
  lines <- Filter(function(values) !all(is.na(values)), lines)
  chosen <- suggested_k(sweep)
  list(
    x = sweep$k, lines = stats::setNames(lines, titles[names(lines)]), title = "k", ticks = sweep$k,
    chosen = if (!is.na(chosen)) chosen
  )
}
