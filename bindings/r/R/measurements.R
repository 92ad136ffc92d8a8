# Raw curves in either form, as the C glue reads them: the table `x` on its `grid`, or the long
# vectors `curve` (from 0), `times` and `values`. A layout says how the user holds them: the names
# of the `id`, `time` and `value` columns, any `terms` that make those, the `columns` of a wide
# table, the `clock`, and the `units` of times and values.

seconds_in_day <- 86400

# An empty vector of the class of the times, with any time zone; NULL for plain numbers.
clock_of <- function(times) {
  if (inherits(times, "POSIXt")) {
    .POSIXct(double(), attr(as.POSIXct(times), "tzone"))
  } else if (inherits(times, "Date")) {
    .Date(double())
  }
}

# The library takes every date and time as days since 1970, so they mix, and models travel.
as_times <- function(times, what) {
  if (inherits(times, "POSIXt")) {
    as.double(as.POSIXct(times)) / seconds_in_day
  } else if (inherits(times, "Date")) {
    as.double(times)
  } else if (inherits(times, "difftime")) {
    as.double(times, units = "days")
  } else if (is_plain(without_class(times))) {
    as_numbers(times, what)
  } else {
    refuse(times, what, "numbers, dates or date-times")
  }
}

on_clock <- function(days, clock) {
  if (inherits(clock, "POSIXct")) {
    .POSIXct(days * seconds_in_day, attr(clock, "tzone"))
  } else if (inherits(clock, "Date")) {
    .Date(days)
  } else {
    days
  }
}

# "" for plain numbers.
time_unit <- function(times) {
  if (inherits(times, "difftime")) {
    return(units(times))
  }
  if (is.null(clock_of(times))) unit_of(times) else "days"
}

# Durations become days, but nobody knows what plain numbers count.
check_time_unit <- function(given, fitted, what) {
  units <- c(given, fitted)
  converted <- units %in% c("secs", "mins", "hours", "weeks")
  agree <- all(converted | units == "days") || (any(units == "") && !any(converted))
  if (length(unique(units)) == 2 && !agree) {
    told <- ifelse(nzchar(units), paste("in", encodeString(units, quote = "\"")), "plain numbers")
    abort("argument", "the times of `", what, "` are ", told[1], ", but the fit's were ", told[2])
  }
}

formula_layout <- function(formula, data) {
  right <- formula[[length(formula)]]
  if (length(formula) != 3 || !is.call(right) || !identical(right[[1]], quote(`|`))) {
    abort("argument", "the formula must have three parts, as in value ~ time | id")
  }
  values <- channel_terms(formula[[2]])
  others <- list(time = right[[2]], id = right[[3]])
  layout <- c(list(value = names(values)), lapply(others, deparse1))
  parts <- c(values, stats::setNames(others, layout[names(others)]))
  made <- parts[!mapply(function(code, name) identical(code, as.name(name)), parts, names(parts))]
  if (length(made) > 0) {
    terms <- learn_variables(as.call(c(quote(list), made)), data, environment(formula))
    frame <- read_variables(terms, data, "data")
    as_learned <- function(code) stats::makepredictcall(eval(code, frame, terms$outside), code)
    layout$terms <- c(terms, list(code = lapply(made, as_learned)))
  }
  layout
}

# The left side of a formula, or each argument of its cbind(), under the name of its column.
channel_terms <- function(left) {
  is_bound <- is.call(left) && identical(left[[1]], quote(cbind))
  terms <- if (is_bound) as.list(left)[-1] else list(left)
  if (length(terms) == 0) abort("argument", "the formula has no channel")
  given <- names(terms) %||% character(length(terms))
  stats::setNames(terms, ifelse(nzchar(given), given, vapply(terms, deparse1, "")))
}

term_variables <- function(terms, name) intersect(variables_in(terms$code[[name]]), terms$variables)

# The data, with a column for each term that they have the variables of.
with_terms <- function(layout, data, what = "data") {
  for (name in names(layout$terms$code)) {
    variables <- term_variables(layout$terms, name)
    if (all(variables %in% (colnames(data) %||% names(data)))) {
      data <- as_frame(data, what)
      frame <- read_variables(layout$terms, data, what, variables)
      data[[name]] <- eval(layout$terms$code[[name]], frame, layout$terms$outside)
    }
  }
  data
}

# Fills in the usual names, where the data have them.
complete_layout <- function(layout, data) {
  usual <- function(...) utils::head(intersect(c(...), colnames(data)), 1)
  guessed <- list(id = usual("id"), time = usual("t", "time"), value = usual("value"))
  utils::modifyList(Filter(length, guessed), Filter(Negate(is.null), as.list(layout)))
}

is_long_layout <- function(layout, data) any(c(layout$time, layout$value) %in% colnames(data))

read_measurements <- function(data, layout, grid, what) {
  if (!is_long_layout(layout, data)) {
    return(read_wide(data, layout, grid, what))
  }
  if (!is.null(grid)) abort("argument", "`grid` is for a matrix, but `", what, "` is a long table")
  read_long(as_frame(data, what), layout, what)
}

read_long <- function(data, layout, what) {
  for (role in c("id", "time", "value")) {
    if (is.null(layout[[role]])) abort("argument", "name the long table's column in `", role, "`")
    require_columns(data, layout[[role]], what)
  }
  keys <- as_keys(data[[layout$id]])
  require_ids(keys, what)
  first <- which(!duplicated(keys))
  times <- data[[layout$time]]
  list(
    curve = match(keys, keys[first]) - 1L, times = as_times(times, layout$time),
    values = as_numbers(data[[layout$value]], layout$value), n = length(first),
    ids = id_text(keys[first]), clock = clock_of(times),
    units = list(time = time_unit(times), value = unit_of(data[[layout$value]]))
  )
}

require_ids <- function(ids, what) {
  if (anyNA(ids)) abort("not_finite", "`", what, "` has no id in row ", which(is.na(ids))[1])
}

has_repeated_ids <- function(data, ids) {
  is_key <- function(column) is.factor(column) || is.character(column)
  anyDuplicated(ids %||% if (is.data.frame(data)) Find(is_key, data)) > 0
}

check_one_row_each <- function(data, ids, what) {
  if (has_repeated_ids(data, ids)) {
    abort(
      "argument", "`", what, "` has a column whose ids repeat. If it is a long table, name its ",
      "`id`, `time` and `value`; if it is wide, keep only the measurements"
    )
  }
}

read_wide <- function(data, layout, grid, what) {
  if (is.null(dim(data)) && is_plain(without_class(data))) data <- t(without_class(data))
  ids <- ids_of(data, layout$id)
  require_ids(ids, what)
  check_one_row_each(data, ids, what)
  by_name <- is.null(grid) && !is.null(layout$columns) && !is.null(colnames(data))
  like <- if (by_name) list(columns = layout$columns, n_columns = length(layout$columns))
  table <- as_table(data, what, like, ids, skip = layout$id, holes = TRUE)
  if (!is.null(grid) && length(grid) != table$n_columns) {
    abort("shape", "`grid` has ", length(grid), " times, for ", table$n_columns, " columns")
  }
  unit <- Find(nzchar, table$units) %||% ""
  check_units(table$units, rep(unit, table$n_columns), table$columns, what)
  list(
    x = table, grid = if (!is.null(grid)) as_times(grid, "grid"), n = table$n, ids = table$rows,
    clock = clock_of(grid), units = list(time = if (!is.null(grid)) time_unit(grid), value = unit)
  )
}

# Those of a channel that is a matrix: its own, or else the smoother's.
column_times <- function(raw, smoother) {
  usual <- smoother_result("grid", smoother)
  raw$grid %||% if (length(usual) == raw$x$n_columns) usual else as.double(seq_len(raw$x$n_columns))
}

as_long <- function(raw, smoother) {
  if (!is.null(raw$curve)) {
    return(raw)
  }
  values <- table_matrix(raw$x)
  times <- column_times(raw, smoother)[col(values)]
  list(curve = c(row(values)) - 1L, times = times, values = c(values))
}

# For each of the smoother's channels, two columns: the first and last time at which each curve
# has a value, once it is aligned.
observed_spans <- function(raw, smoother, shifts = NULL) {
  lapply(in_channel_order(raw, smoother), function(own) {
    own <- as_long(own, smoother)
    seen <- !is.na(own$values)
    t(vapply(split(own$times[seen], own$curve[seen]), range, double(2))) - (shifts %||% 0)
  })
}

some_measurements <- function(raw, chosen) {
  raw <- map_channels(raw, function(own) some_of_channel(own, chosen))
  if (!is.null(raw[["channels"]])) raw[c("n", "ids")] <- list(length(chosen), raw$ids[chosen])
  raw
}

some_of_channel <- function(raw, chosen) {
  if (is.null(raw$curve)) {
    raw$x <- matrix_table(table_matrix(raw$x)[chosen, , drop = FALSE])
  } else {
    lines <- split(seq_along(raw$curve), factor(raw$curve, seq_len(raw$n) - 1L))[chosen]
    raw$curve <- rep(seq_along(chosen) - 1L, lengths(lines))
    raw[c("times", "values")] <- lapply(raw[c("times", "values")], `[`, unlist(lines))
  }
  raw[c("n", "ids")] <- list(length(chosen), raw$ids[chosen])
  raw
}

# The library knows a curve only by its number, and a date only as days.
with_curve_names <- function(raw, code) {
  tryCatch(code, geomexp_error = function(error) {
    reword <- function(pattern, new) {
      found <- gregexpr(pattern, error$message, perl = TRUE)
      numbers <- as.double(regmatches(error$message, found)[[1]])
      if (length(numbers) > 0) regmatches(error$message, found) <- list(vapply(numbers, new, ""))
      error
    }
    if (!is.null(raw$clock) && grepl("range", error$message, fixed = TRUE)) {
      as_date <- function(days) format(on_clock(days, raw$clock))
      error <- reword("(?<=time |from |to |times has )-?[0-9]+[.][0-9]+\\b", as_date)
    }
    as_curve <- function(number) paste(position(as.integer(number), raw$ids))
    stop(reword("(?<=curve )[0-9]+", as_curve))
  })
}
