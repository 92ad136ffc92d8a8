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
#'   For the methods, smoothed curves.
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
#'   and `"value"`. A wide table may have an `id` column too.
#' @param n_threads The most threads to use; 0 is all.
#' @inheritParams expectile_clust
#' @return A list of class `geomexp_curves`, from which `x[i]` takes curves by position or id:
#' * `coefficients`: a row for each curve, named by its id. A long table's curves are in the order
#'   in which they first appear.
#' * `gram`: the exact Gram matrix of the basis, or of its derivative.
#' * `knots`, `range`, `derivative`, `lambda`, `noise_sd`, `effective_df`.
#'
#' Other elements are internal.
#' @seealso [evaluate_curves()], `vignette("curves", "geomexp")`
#' @examples
#' chicks <- smooth_curves(weight ~ Time | Chick, data = ChickWeight)
#' chicks
#' fit <- expectile_clust(chicks, 3, seed = 1)
#' plot(fit)
#' predict(fit, data.frame(Chick = "new", Time = c(1, 7.5, 13), weight = c(45, 90, 170)))
#' @export
smooth_curves <- function(x, grid = NULL, derivative = 0, n_basis = NULL, lambda = NULL,
                          range = NULL, data = NULL, id = NULL, time = NULL, value = NULL,
                          n_threads = 0, progress = interactive()) {
  layout <- learn_layout(x, data, list(id = id, time = time, value = value), grid)
  data <- if (is.null(data)) x else with_terms(layout, data)
  raw <- read_measurements(data, layout, grid, if (is_formula(x)) "data" else "x")
  units <- list(time = raw$units$time %||% "", value = raw$units$value)
  layout[c("columns", "clock", "units")] <- list(raw[["x"]]$columns, raw$clock, units)
  if (!is.null(lambda) && as_number(lambda, "lambda") < 0) refuse(lambda, "lambda", "at least 0")
  n_threads <- as_thread_count(n_threads)
  # For the library, 0 and -1 ask for the defaults.
  choices <- list(
    derivative = as_whole(derivative, "derivative", min = 0, max = 2),
    n_basis = if (is.null(n_basis)) 0 else as_whole(n_basis, "n_basis", min = 1),
    lambda = as_number(lambda %||% -1, "lambda"), n_threads = n_threads,
    range = if (!is.null(range)) as_numbers(as_times(range, "range"), "range", 2)
  )
  with_progress(progress, function(report) {
    half <- function(step) if (!is.null(report)) function(done) report((step - 1 + done) / 2)
    smoother <- with_curve_names(raw, .Call(C_learn_smoother, c(raw, choices, progress = half(1))))
    new_curves(smoother, apply_smoother(smoother, raw, n_threads, half(2)), raw, layout)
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

named_layout <- function(x, named, grid) {
  named <- Filter(Negate(is.null), named)
  for (role in names(named)) require_columns(x, as_string(named[[role]], role), "x")
  layout <- complete_layout(named, x)
  if (is.data.frame(x) && ncol(x) == 3 && is.null(grid) && !is_long_layout(layout, x)) {
    abort("argument", "`x` may be long or wide: name its `id`, `time` and `value`, or give `grid`")
  }
  layout
}

apply_smoother <- function(smoother, raw, n_threads = 0, progress = NULL) {
  args <- c(raw, list(smoother = smoother, n_threads = n_threads, progress = progress))
  coefficients <- with_curve_names(raw, .Call(C_smooth, args))
  rownames(coefficients) <- raw$ids
  coefficients
}

smoother_result <- function(name, smoother) {
  .Call(C_smoother_result, list(smoother = smoother, name = name))
}

new_curves <- function(smoother, coefficients, raw, layout) {
  shown <- c("gram", "knots", "range", "derivative", "lambda", "noise_sd", "effective_df")
  results <- sapply(shown, smoother_result, smoother, simplify = FALSE)
  results$gram <- matrix(results$gram, ncol(coefficients))
  results$range <- on_clock(results$range, layout$clock)
  internal <- list(smoother = smoother, raw = raw, layout = layout)
  structure(c(list(coefficients = coefficients), results, internal), class = "geomexp_curves")
}

is_curves <- function(x) inherits(x, "geomexp_curves")

# These take smoothed curves or a fit of them.
layout_of <- function(x) if (is_curves(x)) x$layout else x$recipe$layout

describe_smoother <- function(x, number) {
  result <- function(name) smoother_result(name, x$smoother)
  ends <- on_clock(result("range"), layout_of(x)$clock)
  paste0(
    counted(result("n_basis"), "B-spline"), " from ", number(ends[1]), " to ", number(ends[2]),
    c("", ", compared by slope", ", compared by curvature")[1 + result("derivative")]
  )
}

# Any curves as rows for a fit. Another smoother's coefficients may be on another basis.
curve_table <- function(fit, data, what, grid = NULL, n_threads = 0) {
  if (is_curves(data) && !is.null(grid)) abort("argument", "smoothed curves need no `grid`")
  if (is_curves(data) && identical(data$smoother, fit$smoother)) {
    return(matrix_table(data$coefficients))
  }
  raw <- raw_curves(fit, data, what, grid)
  matrix_table(apply_smoother(fit$smoother, raw, as_thread_count(n_threads)))
}

raw_curves <- function(fit, data, what, grid = NULL) {
  fitted <- layout_of(fit)
  if (is_curves(data)) {
    raw <- with_own_grid(data)
  } else {
    data <- with_terms(fitted, data, what)
    layout <- layout_for(fit, data)
    if (is.data.frame(data) && is.null(grid) && !all(layout$value %in% names(data))) {
      require_columns(data, c(term_variables(fitted$terms, layout$value), layout$value), what)
    }
    if (!is_long_layout(layout, data)) check_not_long(data, layout, what)
    raw <- read_measurements(data, layout, grid, what)
  }
  check_time_unit(raw$units$time, fitted$units$time, what)
  check_units(raw$units$value, fitted$units$value, fitted$value %||% "value", what)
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
  raw <- curves$raw
  if (is.null(raw$curve)) raw$grid <- smoother_result("grid", curves$smoother)
  raw
}

# The fit's names for the columns where the data have them, and otherwise the usual ones.
layout_for <- function(fit, data) {
  layout <- layout_of(fit)
  roles <- layout[intersect(c("id", "time", "value"), names(layout))]
  found <- complete_layout(roles[unlist(roles) %in% colnames(data)], data)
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
  x$raw <- some_measurements(x$raw, chosen)
  x
}

#' @export
print.geomexp_curves <- function(x, digits = max(3, getOption("digits") - 3), ...) {
  number <- function(value) format(value, digits = digits)
  writeLines(c(
    paste(counted(nrow(x), "curve"), "on", describe_smoother(x, number)),
    paste0("Noise: ", number(x$noise_sd), "; degrees of freedom: ", number(x$effective_df))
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
#'   `grid` has the times.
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
  values <- matrix(NA_real_, nrow(coefficients), length(times), dimnames = names)
  values[known, ] <- with_curve_names(list(clock = clock), .Call(C_evaluate_curves, args))
  structure(values, grid = grid)
}
