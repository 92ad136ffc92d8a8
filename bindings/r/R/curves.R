#' Smooth raw measurements into curves
#'
#' Fits penalised cubic B-splines, with one smoothing parameter for all curves. A curve with few
#' points borrows from the others, through their mean and covariance. Every clusterer takes the
#' result in place of a matrix, and measures distances as integrals over time. Its
#' [predict()][predict.geomexp_fit] then takes raw curves on any times in the range.
#'
#' @param x A matrix or data frame with a curve in each row, and `NA` for a hole. Or a long table,
#'   with a measurement in each row, in any order. Or a formula `value ~ time | id` of a long
#'   table's columns, such as `log(y) ~ day / 7 | who`, which is applied to later long tables too.
#'   Or a list of series, of any lengths. Several channels are an array of subjects by times by
#'   channels, a list of matrices, or `cbind(a, b) ~ time | id`; a channel's unit has no bearing on
#'   its weight, and named channels and subjects are matched by name.
#'   For the methods, what the function returns.
#' @param grid For a matrix, the time of each column; by default 1, 2 and so on. Times may be
#'   numbers, dates or date-times. The last two, and a `difftime`, are counted in days.
#'   Later curves may have other units of time, but not plain numbers for hours, or the reverse.
#' @param derivative 0, 1 or 2: whether distances compare the curves, their slopes or their
#'   curvatures.
#' @param n_basis The number of basis functions; by default from the number of distinct times.
#' @param lambda The smoothing parameter; by default chosen from the data.
#' @param range The first and last time, if later curves will reach beyond these.
#' @param data With a formula, the long table.
#' @param id,time,value The names of a long table's columns; by default `"id"`, `"t"` or `"time"`,
#'   and `"value"`. A wide table may have an `id` column too. Several names in `value` are channels.
#' @param remove Takes each curve's own `"level"`, or its `"level_and_scale"`, out of each channel:
#'   its mean over time, and its standard deviation. A constant curve then becomes 0.
#' @param align Whether to shift each curve in time to match the others of its shape, so that a
#'   cluster's mean keeps its peak. Where a shift leaves no values, a curve follows those others.
#' @param max_shift The longest shift: by default, and at most, half the range. Days, for dates.
#' @param n_threads The most threads to use; 0 is all.
#' @inheritParams expectile_clust
#' @return A list of class `geomexp_curves`, from which `x[i]` takes curves by position or id:
#' * `coefficients`: a row for each curve, named by its id. A long table's curves are in the order
#'   in which they first appear.
#' * `gram`: the exact Gram matrix of the basis, or of its derivative.
#' * `knots`, `range`, `derivative`, `lambda`, `noise_sd`, `effective_df`. Those of several
#'   channels follow one another, as do their coefficients.
#' * `shifts`: with `align`, how much later each curve came than its aligned one.
#'
#' Other elements are internal.
#' @seealso [evaluate_curves()], [series_features()], `vignette("curves", "geomexp")`
#' @examples
#' chicks <- smooth_curves(weight ~ Time | Chick, data = ChickWeight)
#' chicks
#' fit <- expectile_clust(chicks, 3, seed = 1)
#' plot(fit)
#' predict(fit, data.frame(Chick = "new", Time = c(1, 7.5, 13), weight = c(45, 90, 170)))
#'
#' # The shape of each year's temperatures, whenever and however strongly its summer came.
#' years <- matrix(nottem, ncol = 12, byrow = TRUE, dimnames = list(1920:1939))
#' round(smooth_curves(years, remove = "level_and_scale", align = TRUE)$shifts, 1)
#' @export
smooth_curves <- function(x, grid = NULL, derivative = 0, n_basis = NULL, lambda = NULL,
                          range = NULL, data = NULL, id = NULL, time = NULL, value = NULL,
                          n_threads = 0, progress = interactive(),
                          remove = c("none", "level", "level_and_scale"), align = FALSE,
                          max_shift = NULL) {
  series <- first_series(x, data, list(id = id, time = time, value = value), grid)
  if (!is.null(lambda) && as_number(lambda, "lambda") < 0) refuse(lambda, "lambda", "at least 0")
  align <- as_flag(align, "align")
  if (!align && !is.null(max_shift)) abort("argument", "`max_shift` needs `align = TRUE`")
  # For the library, 0 and -1 ask for the defaults.
  choices <- list(
    derivative = as_whole(derivative, "derivative", min = 0, max = 2),
    n_basis = if (is.null(n_basis)) 0 else as_whole(n_basis, "n_basis", min = 1),
    lambda = as_number(lambda %||% -1, "lambda"),
    range = if (!is.null(range)) as_numbers(as_times(range, "range"), "range", 2),
    remove = as_choice(remove, "remove", eval(formals()$remove)),
    max_shift = if (align) as_number(as_times(max_shift %||% Inf, "max_shift"), "max_shift") else 0
  )
  learn <- function(args) .Call(C_learn_smoother, c(args, choices))
  learn_curves(series, learn, n_threads, progress)
}

# The `raw` series that a smoother learns from, and the `layout` that later ones are read by.
first_series <- function(x, data, named, grid) {
  layout <- learn_layout(x, data, named, grid)
  data <- if (is.null(data)) x else with_terms(layout, data)
  raw <- read_series(data, layout, grid, if (is_formula(x)) "data" else "x")
  units <- list(time = raw$units$time %||% "", value = raw$units$value)
  layout[c("columns", "clock", "units")] <- list(raw[["x"]]$columns, raw$clock, units)
  list(raw = raw, layout = layout)
}

learn_curves <- function(series, learn, n_threads, progress) {
  raw <- series$raw
  n_threads <- as_thread_count(n_threads)
  with_progress(progress, function(report) {
    half <- function(step) if (!is.null(report)) function(done) report((step - 1 + done) / 2)
    args <- list(channels = channels_of(raw), n_threads = n_threads, progress = half(1))
    smoother <- with_curve_names(raw, learn(args))
    new_curves(smoother, apply_smoother(smoother, raw, n_threads, half(2)), raw, series$layout)
  })
}

learn_layout <- function(x, data, named, grid) {
  if (is_formula(x) == is.null(data)) {
    abort("argument", "a formula and `data` go together, as in value ~ time | id, data = d")
  }
  if (!is_formula(x)) {
    return(named_layout(x, named, grid))
  }
  layout <- formula_layout(x, as_frame(data, "data"))
  columns <- unlist(layout[c("id", "time", "value")])
  require_columns(data, setdiff(columns, names(layout$terms$code)), "data")
  layout
}

# Only the value may be several, which are then channels.
role_columns <- function(given, role) {
  several <- role == "value" && is.character(given) && length(given) > 1
  if (several) given else as_string(given, role)
}

named_layout <- function(x, named, grid) {
  named <- Filter(Negate(is.null), named)
  x <- c(channel_parts(x), list(x))[[1]]
  for (role in names(named)) require_columns(x, role_columns(named[[role]], role), "x")
  layout <- complete_layout(named, x)
  if (is.data.frame(x) && ncol(x) == 3 && is.null(grid) && !is_long_layout(layout, x)) {
    abort("argument", "`x` may be long or wide: name its `id`, `time` and `value`, or give `grid`")
  }
  layout
}

# The `coefficients` or features, and any `shifts`.
apply_smoother <- function(smoother, raw, n_threads = 0, progress = NULL) {
  args <- list(
    channels = channels_of(raw), smoother = smoother, n_threads = n_threads, progress = progress
  )
  smoothed <- with_curve_names(raw, .Call(C_smooth, args))
  dimnames(smoothed$coefficients) <- if (!is.null(raw$ids)) list(raw$ids, NULL)
  smoothed$shifts <- if (aligns(smoother)) stats::setNames(smoothed$shifts, raw$ids)
  smoothed
}

aligns <- function(smoother) smoother_result("max_shift", smoother) > 0

shifts_of <- function(x, raw) if (aligns(x$smoother)) apply_smoother(x$smoother, raw)$shifts

smoother_result <- function(name, smoother) {
  .Call(C_smoother_result, list(smoother = smoother, name = name))
}

new_curves <- function(smoother, smoothed, raw, layout) {
  internal <- list(smoother = smoother, raw = raw, layout = layout)
  if (has_features(internal)) {
    return(structure(c(smoothed, internal), class = c("geomexp_features", "geomexp_curves")))
  }
  shown <- c("gram", "knots", "range", "derivative", "lambda", "noise_sd", "effective_df")
  results <- sapply(shown, smoother_result, smoother, simplify = FALSE)
  results$gram <- matrix(results$gram, ncol(smoothed$coefficients))
  results$range <- on_clock(results$range, layout$clock)
  structure(c(smoothed, results, internal), class = "geomexp_curves")
}

is_curves <- function(x) inherits(x, "geomexp_curves")

# These take smoothed curves or a fit of them.
layout_of <- function(x) if (is_curves(x)) x$layout else x$recipe$layout

describe_smoother <- function(x, number) {
  result <- function(name) smoother_result(name, x$smoother)
  basis <- if (has_features(x)) {
    counted(result("n_columns"), "feature")
  } else {
    ends <- on_clock(result("range"), layout_of(x)$clock)
    paste(counted(result("n_columns"), "B-spline"), "from", number(ends[1]), "to", number(ends[2]))
  }
  paste0(
    basis, if (result("n_channels") > 1) paste(" in", result("n_channels"), "channels"),
    c("", ", without their level", ", without their level and scale")[1 + result("remove")],
    if (aligns(x$smoother)) ", aligned",
    if (!has_features(x)) {
      c("", ", compared by slope", ", compared by curvature")[1 + result("derivative")]
    }
  )
}

# Any curves as rows for a fit. Another smoother's coefficients may be on another basis.
curve_table <- function(fit, data, what, grid = NULL, n_threads = 0) {
  if (is_curves(data) && !is.null(grid)) abort("argument", "smoothed curves need no `grid`")
  if (is_curves(data) && identical(data$smoother, fit$smoother)) {
    return(matrix_table(data$coefficients))
  }
  raw <- raw_curves(fit, data, what, grid)
  matrix_table(apply_smoother(fit$smoother, raw, as_thread_count(n_threads))$coefficients)
}

raw_curves <- function(fit, data, what, grid = NULL) {
  fitted <- layout_of(fit)
  if (is_curves(data)) {
    raw <- with_own_grid(data)
  } else {
    data <- with_terms(fitted, data, what)
    layout <- layout_for(fit, data)
    if (is.data.frame(data) && is.null(grid) && !all(layout$value %in% names(data))) {
      variables <- unlist(lapply(layout$value, term_variables, terms = fitted$terms))
      require_columns(data, c(variables, layout$value), what)
    }
    if (!is_long_layout(layout, data)) check_not_long(data, layout, what)
    raw <- read_series(data, layout, grid, what)
  }
  check_time_unit(raw$units$time, fitted$units$time, what)
  check_channel_units(raw$units$value, fitted, what)
  raw
}

# A loaded model does not know what the columns of its long table were called.
check_not_long <- function(data, layout, what) {
  if (has_repeated_ids(data, ids_of(data, layout$id))) {
    abort(
      "argument", "`", what, "` has a column whose ids repeat. If it is a long table, call its ",
      "columns \"id\", \"t\" and \"value\"; if it is wide, keep only the measurements"
    )
  }
}

with_own_grid <- function(curves) {
  map_channels(curves$raw, function(own) {
    if (is.null(own$curve)) own$grid <- column_times(own, curves$smoother)
    own
  })
}

# The fit's names for the columns where the data have them, and otherwise the usual ones.
layout_for <- function(fit, data) {
  layout <- layout_of(fit)
  roles <- layout[intersect(c("id", "time", "value"), names(layout))]
  channels <- channel_names(fit$smoother)
  if (is.null(roles$value) && nzchar(channels[1]) && any(channels %in% colnames(data))) {
    roles$value <- channels
  }
  found <- complete_layout(Filter(function(own) all(own %in% colnames(data)), roles), data)
  c(utils::modifyList(as.list(roles), found), list(columns = layout$columns))
}

# For each row of a data frame or matrix its id, if any, and whether the rows are measurements.
curve_rows <- function(fit, data) {
  if (is_curves(data)) {
    return(list(long = FALSE))
  }
  data <- with_terms(layout_of(fit), data)
  layout <- layout_for(fit, data)
  list(ids = ids_of(data, layout$id), long = is_long_layout(layout, data))
}

# Each row's curve in the fit. The rows may be curves, measurements, or just facts about subjects.
curves_in_fit <- function(fit, data) {
  rows <- curve_rows(fit, data)
  ids <- rows$ids
  if (is.null(ids) || rows$long) position <- own_rows(fit, data)$position
  if (is.null(ids)) {
    return(position %||% seq_along(fit$cluster))
  }
  position <- match(ids, names(own_labels(fit)))
  if (anyNA(position)) {
    refuse_other_rows("data", paste("it has the id", quoted(ids[is.na(position)][1])))
  }
  position
}

curve_frame <- function(curves) {
  ids <- rownames(curves) %||% seq_len(nrow(curves))
  stats::setNames(data.frame(ids), curves$layout$id %||% "id")
}

#' @export
dim.geomexp_curves <- function(x) dim(x$coefficients)

#' @export
as.matrix.geomexp_curves <- function(x, ...) x$coefficients

#' @export
dimnames.geomexp_curves <- function(x) dimnames(x$coefficients)

#' @export
`[.geomexp_curves` <- function(x, i, j, drop = FALSE) {
  if (!missing(j)) abort("argument", "curves have no columns to choose: use evaluate_curves()")
  if (!missing(i) && is.factor(i)) i <- as.character(i)
  chosen <- unname(stats::setNames(seq_len(nrow(x)), rownames(x))[i])
  if (anyNA(chosen)) abort("argument", "some of the curves asked for are not there")
  x$coefficients <- x$coefficients[chosen, , drop = FALSE]
  x$shifts <- x$shifts[chosen]
  x$raw <- some_measurements(x$raw, chosen)
  x
}

#' @export
print.geomexp_curves <- function(x, digits = max(3, getOption("digits") - 3), ...) {
  number <- function(value) format(value, digits = digits)
  each <- function(values) toString(vapply(values, number, ""))
  writeLines(c(
    paste(counted(nrow(x), "curve"), "on", describe_smoother(x, number)),
    paste0("Noise: ", each(x$noise_sd), "; degrees of freedom: ", each(x$effective_df))
  ))
  invisible(x)
}

#' Curves on any grid
#'
#' The values of smoothed curves, or of a fit's centres, means or indices.
#'
#' @param x What [smooth_curves()] returns, or a fit of that.
#' @param grid Times in the range of the curves; by default their own grid, or for a long table 101
#'   even steps.
#' @param what For a fit, which curves. A kernel fit has only means. A fit of a derivative knows no
#'   level, so to see its clusters as curves, take the means at `derivative = 0`.
#' @param derivative 0, 1 or 2; by default the one given to [smooth_curves()].
#' @return A matrix with a row for each curve or cluster, and a column for each time. Its attribute
#'   `grid` has the times. Several channels make a third dimension.
#' @examples
#' trees <- smooth_curves(height ~ age | Seed, data = Loblolly)
#' evaluate_curves(trees[1:2], c(4, 12))
#' evaluate_curves(kmeans_clust(trees, 2, seed = 1), c(4, 12), derivative = 1)
#' @export
evaluate_curves <- function(x, grid = NULL, what = c("centers", "means", "indices"),
                            derivative = NULL) {
  if (!is_curves(x) && !(is_fit(x) && has_curves(x))) {
    refuse(x, "x", "a result of smooth_curves(), or a fit of one")
  }
  if (has_features(x)) abort("unsupported", "features are not curves: see typical_series()")
  what <- as_choice(what, "what", eval(formals()$what))
  if (!is.null(derivative)) derivative <- as_whole(derivative, "derivative", min = 0, max = 2)
  if (is.object(grid)) check_time_unit(time_unit(grid), layout_of(x)$units$time, "grid")
  curve_values(x, if (is_curves(x)) x$coefficients else cluster_rows(x, what), grid, derivative)
}

# Enough for a line to look smooth.
curve_steps <- 101

even_grid <- function(x) {
  ends <- smoother_result("range", x$smoother)
  seq(ends[1], ends[2], length.out = curve_steps)
}

curve_values <- function(x, coefficients, grid = NULL, derivative = NULL) {
  times <- if (is.null(grid)) smoother_result("grid", x$smoother) else as_times(grid, "grid")
  if (is.null(grid) && length(times) == 0) times <- even_grid(x)
  clock <- clock_of(grid) %||% layout_of(x)$clock
  # An empty cluster has no mean.
  known <- stats::complete.cases(coefficients)
  args <- list(
    smoother = x$smoother, x = matrix_table(coefficients[known, , drop = FALSE]), times = times,
    derivative = derivative %||% -1
  )
  grid <- on_clock(times, clock)
  names <- list(rownames(coefficients), as.character(grid))
  channels <- channel_titles(x$smoother)
  values <- matrix(NA_real_, nrow(coefficients), length(times) * length(channels))
  values[known, ] <- with_curve_names(list(clock = clock), .Call(C_evaluate_curves, args))
  if (length(channels) > 1) {
    dim(values) <- c(nrow(values), length(times), length(channels))
    names <- c(names, list(channels))
  }
  structure(values, dimnames = names, grid = grid)
}
