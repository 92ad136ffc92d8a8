# A mixture's density in the plane of a picture.

# Each contour holds this share of the rows.
contour_shares <- c(0.25, 0.5, 0.75, 0.9)

density_key <- paste0("Contours of the density hold ", toString(100 * contour_shares), "% of rows")

uncertainty_key <- "Larger points are less certain of their cluster"

# Enough draws for smooth contours, but no more values than fit easily in memory.
most_draws <- 1e5
most_drawn_values <- 1e7

# Draws are smoothed over about this many cells of the grid.
smoothing_cells <- 4

# Over the even grid of `x` by `y`: exact for two columns, and otherwise estimated from draws, since
# the density of a projection has no closed form.
density_of <- function(fit, view, points, x, y) {
  cells <- cbind(rep(x, length(y)), rep(y, each = length(x)))
  if (fit$n_columns == 2) {
    values <- predict_log_density(fit, matrix_table(cells))
    at_rows <- predict_log_density(fit, matrix_table(points))
  } else {
    draws <- draw_rows(fit, min(most_draws, most_drawn_values %/% fit$n_columns), seed = 1)
    counts <- tabulate(cell_numbers(view$project(draws$rows), x, y), nrow(cells))
    blur <- stats::toeplitz(stats::dnorm(seq_along(x), 1, smoothing_cells))
    values <- c(blur %*% matrix(counts, length(x)) %*% blur)
    at_rows <- values[cell_numbers(points, x, y)]
  }
  levels <- stats::quantile(at_rows, 1 - contour_shares, names = FALSE, na.rm = TRUE)
  list(cells = cells, values = values, levels = unique(levels))
}

# NA outside the grid.
cell_numbers <- function(points, x, y) {
  nearest <- function(values, side) {
    match(round((values - side[1]) / (side[2] - side[1])), seq_along(side) - 1)
  }
  nearest(points[, 1], x) + length(x) * (nearest(points[, 2], y) - 1)
}

# For one column: the density along it, as a line.
density_line <- function(fit, scene) {
  if (fit$n_columns != 1) abort("shape", "these rows lie on a line, so they have no contours")
  x <- even_side(scene$rows)
  y <- exp(predict_log_density(fit, matrix_table(cbind(x))))
  list(x = x, y = y, axes = list(xlab = column_labels(scene$rows), ylab = "Density"))
}

even_side <- function(values) {
  ends <- grDevices::extendrange(values[is.finite(values)])
  seq(ends[1], ends[2], length.out = region_steps)
}

# Relative to the usual size of a point.
point_sizes <- function(scene) if (is.null(scene$uncertainty)) 1 else 1 + 4 * scene$uncertainty
