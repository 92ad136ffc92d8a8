# Raw series with several channels: a list of `channels`, each as in measurements.R, with the same
# subjects in the same order. Their `n`, `ids`, `clock` and `units` stand beside it.

channels_of <- function(raw) raw[["channels"]] %||% list(raw)

is_bare_list <- function(data) is.list(data) && !is.object(data) && length(data) > 0

is_long_list <- function(data, layout) {
  is_bare_list(data) && (layout$id %||% "id") %in% names(data)
}

# The channels of a three-way array or of a list, or NULL.
channel_parts <- function(data) {
  if (length(dim(data)) == 3) {
    data <- without_class(data)
    slice <- function(j) matrix(data[, , j], nrow(data), ncol(data), dimnames = dimnames(data)[1:2])
    stats::setNames(lapply(seq_len(dim(data)[3]), slice), dimnames(data)[[3]])
  } else if (is_bare_list(data) && (is.list(data[[1]]) || length(dim(data[[1]])) == 2)) {
    data
  }
}

# Series of unequal lengths, with holes where they have ended.
padded_rows <- function(series, what) {
  rows <- matrix(NA_real_, length(series), max(lengths(series)), dimnames = list(names(series)))
  for (i in seq_along(series)) {
    rows[i, seq_along(series[[i]])] <- as_numbers(series[[i]], paste0(what, "[[", i, "]]"))
  }
  rows
}

read_series <- function(data, layout, grid, what) {
  read_one <- function(part, layout) {
    if (is_long_list(part, layout)) {
      part <- as_frame(part, what)
      layout <- complete_layout(layout, part)
    }
    read_measurements(if (is_bare_list(part)) padded_rows(part, what) else part, layout, grid, what)
  }
  parts <- channel_parts(data)
  if (!is.null(parts)) {
    if (length(layout$value) > 1) layout$value <- NULL
    join_channels(lapply(parts, function(part) read_one(part, complete_layout(layout, part))), what)
  } else if (length(layout$value) > 1) {
    read_column <- function(name) read_one(data, replace(layout, "value", name))
    join_channels(sapply(layout$value, read_column, simplify = FALSE), what)
  } else {
    read_one(data, layout)
  }
}

join_channels <- function(channels, what) {
  if (length(channels) == 0) abort("shape", "`", what, "` has no channel")
  if (length(channels) == 1) {
    return(channels[[1]])
  }
  named <- Position(function(own) !is.null(own$ids), channels, nomatch = 1)
  ids <- channels[[named]]$ids
  in_order <- function(own, j) {
    check_time_unit(own$units$time, channels[[1]]$units$time, what)
    if (is.null(own$ids) || identical(own$ids, ids)) {
      return(own)
    }
    stray <- c(setdiff(ids, own$ids), setdiff(own$ids, ids))[1]
    if (!is.na(stray)) {
      titles <- position(if (stray %in% ids) named else j, names(channels))
      titles[2] <- position(if (stray %in% ids) j else named, names(channels))
      abort(
        "shape", "subject ", quoted(stray), " is in channel ", titles[1], " of `", what,
        "`, but not in channel ", titles[2]
      )
    }
    some_measurements(own, match(ids, own$ids))
  }
  channels <- Map(in_order, channels, seq_along(channels))
  units <- vapply(channels, function(own) own$units$value, "")
  list(
    channels = channels, n = channels[[1]]$n, ids = ids, clock = channels[[1]]$clock,
    units = list(time = channels[[1]]$units$time, value = units)
  )
}

# `task` is applied to each channel of raw series.
map_channels <- function(raw, task) {
  if (is.null(raw[["channels"]])) {
    return(task(raw))
  }
  raw$channels <- lapply(raw$channels, task)
  raw
}

channel_names <- function(smoother) .Call(C_channel_names, list(smoother = smoother))

channel_titles <- function(smoother) {
  names <- channel_names(smoother)
  if (nzchar(names[1])) names else paste("Channel", seq_along(names))
}

in_channel_order <- function(raw, smoother) {
  channels <- channels_of(raw)
  names <- channel_names(smoother)
  if (nzchar(names[1]) && !is.null(names(channels))) channels[names] else channels
}

# Where they have names, the library takes the channels by those.
check_channel_units <- function(given, fitted, what) {
  if (length(fitted$units$value) == 1 && length(given) == 1) {
    check_units(given, fitted$units$value, fitted$value %||% "value", what)
  } else if (length(given) == length(fitted$units$value)) {
    wanted <- fitted$units$value
    order <- order_by_name(names(given), names(wanted)) %||% seq_along(given)
    check_units(given[order], wanted, names(wanted), what)
  }
}
