# The statuses of geomexp.h, from 1.
error_kinds <- c(
  "null", "argument", "shape", "not_finite", "buffer", "option", "too_few_rows", "numeric",
  "callback", "cancelled", "memory", "format", "unsupported", "panic"
)

abort <- function(kind, ...) {
  stop(errorCondition(paste0(...), class = c(paste0("geomexp_error_", kind), "geomexp_error")))
}

# Called from C.
stop_with_status <- function(status, message) {
  abort(error_kinds[status], message)
}

`%||%` <- function(value, default) if (is.null(value)) default else value

quoted <- function(names) toString(encodeString(names, quote = "\""), width = 200)

describe <- function(value) {
  if (is.null(value)) {
    "NULL"
  } else if (!is.null(dim(value))) {
    paste("a", paste(dim(value), collapse = " x "), class(value)[1], "of type", typeof(value))
  } else if (is.atomic(value) && length(value) == 1 && !is.object(value)) {
    deparse(as.vector(value))
  } else {
    paste0("an object of class ", quoted(class(value)[1]), " and length ", length(value))
  }
}

refuse <- function(value, what, rule, kind = "argument", advice = NULL) {
  abort(kind, "`", what, "` must be ", rule, ", not ", describe(value), advice)
}

is_number <- function(value) {
  value <- without_class(value)
  is_plain(value) && is.numeric(value) && length(value) == 1 && !is.na(value)
}

is_string <- function(value) is.character(value) && length(value) == 1 && !is.na(value)

as_number <- function(value, what, kind = "argument") {
  if (!is_number(value)) refuse(value, what, "one number", kind)
  as.double(without_class(value))
}

# Beyond 2^53 a double no longer tells whole numbers apart.
as_whole <- function(value, what, min = -2^53, max = 2^53, kind = "argument") {
  value <- without_class(value)
  if (!is_number(value) || value != round(value)) refuse(value, what, "one whole number", kind)
  if (value < min) refuse(value, what, paste("at least", format(min, scientific = FALSE)), kind)
  if (value > max) refuse(value, what, paste("at most", format(max, scientific = FALSE)), kind)
  as.double(value)
}

as_string <- function(value, what, kind = "argument") {
  if (!is_string(value)) refuse(value, what, "one string", kind)
  value
}

# match.arg(), with the package's own refusal.
as_choice <- function(value, what, choices) {
  if (is.null(value) || (length(value) > 1 && all(value %in% choices))) {
    return(choices[1])
  }
  found <- if (is_string(value)) choices[pmatch(value, choices)] else NA
  if (is.na(found)) refuse(value, what, paste("one of", quoted(choices)))
  found
}

as_thread_count <- function(n_threads) as_whole(n_threads, "n_threads", min = 0)

as_flag <- function(value, what) {
  if (!isTRUE(value) && !isFALSE(value)) refuse(value, what, "TRUE or FALSE")
  isTRUE(value)
}

as_numbers <- function(value, what, count = length(value)) {
  value <- without_class(value)
  if (!is_plain(value) || sum(dim(value) > 1) > 1) {
    refuse(value, what, "a numeric vector", advice = conversion_advice(value))
  }
  if (length(value) != count) {
    abort("shape", "`", what, "` has ", length(value), " values, but ", count, " are needed")
  }
  as.double(value)
}

as_wholes <- function(value, what, min) {
  if (is.logical(value)) refuse(value, what, "whole numbers")
  vapply(as_numbers(value, what), as_whole, 0, what = what, min = min)
}

# Without new data a method answers for the rows of the fit, so data under a mistaken name would
# give a plausible wrong answer. A single flag or string cannot be data.
refuse_stray_data <- function(dots, proper) {
  harmless <- function(value) {
    is.null(value) || (length(value) == 1 && (is.logical(value) || is.character(value)))
  }
  stray <- which(!vapply(dots, harmless, NA))
  if (length(stray) > 0) {
    name <- names(dots)[stray[1]] %||% ""
    abort(
      "argument", "unknown argument", if (nzchar(name)) paste0(" `", name, "`"), ": ", proper
    )
  }
}

check_function <- function(value, what) {
  if (!is.function(value)) refuse(value, what, "a function")
}

is_own <- function(fun) identical(environment(fun), environment(is_own))

is_fit <- function(value) inherits(value, "geomexp_fit")

check_fit <- function(value, what = "fit") {
  if (!is_fit(value)) refuse(value, what, "a fit from geomexp")
}
