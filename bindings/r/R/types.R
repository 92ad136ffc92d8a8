# Factors, text, logicals and times as the library's cells, and back. A level is its code, from 0,
# and a time is seconds. A column's type is NULL for plain numbers, or else a list: its `type`, any
# `levels`, and for times and text an `empty` vector of its class. A fit's also have `codes`.

level_types <- c("binary", "ordered", "unordered")

# The `values` and `type` of a column. One of no known class stays as it is.
as_cells <- function(column) {
  if (!is.null(dim(column))) {
    return(list(values = column))
  }
  if (is.character(column)) {
    text <- enc2utf8(as.character(as_keys(column)))
    levels <- sort(unique(text), method = "radix")
    type <- list(type = "unordered", levels = levels, empty = character())
    return(list(values = match(text, levels) - 1L, type = type))
  }
  if (is.factor(column)) {
    levels <- replace(levels(column), is.na(levels(column)), "<NA>")
    type <- list(type = if (is.ordered(column)) "ordered" else "unordered", levels = levels)
    return(list(values = as.integer(unclass(column)) - 1L, type = type))
  }
  type <- if (is.logical(column)) list(type = "binary")
  as_seconds(column) %||% list(values = column, type = type)
}

as_seconds <- function(column) {
  timed <- function(seconds, type, empty) {
    list(values = seconds, type = list(type = type, empty = empty))
  }
  if (inherits(column, "POSIXt")) {
    timed(as.double(as.POSIXct(column)), "datetime", clock_of(column))
  } else if (inherits(column, "Date")) {
    timed(as.double(unclass(column)) * seconds_in_day, "date", clock_of(column))
  } else if (inherits(column, "difftime")) {
    empty <- .difftime(double(), units(column), class(column))
    type <- if (inherits(column, "hms")) "time" else "duration"
    timed(as.double(column, units = "secs"), type, empty)
  }
}

# Converts the chosen columns of a frame's table. `like` has the types of a fit, if there is one.
with_types <- function(table, like) {
  columns <- lapply(table$values[table$chosen], as_cells)
  table$values[table$chosen] <- lapply(columns, `[[`, "values")
  types <- lapply(unname(columns), `[[`, "type")
  if (!is.null(like)) types <- Map(in_role_of, types, like)
  table$types <- if (any(lengths(types) > 0)) types
  table
}

# A frame's numbers are what they say, where a matrix's are the fit's codes and seconds.
in_role_of <- function(type, fitted) {
  if (is.null(fitted) || !(type$type %||% "binary") %in% level_types) {
    return(type)
  }
  type$type <- if (fitted$type %in% level_types) fitted$type else type$type %||% "continuous"
  type
}

overrule_types <- function(table, wanted) {
  if (is.null(wanted)) {
    return(table)
  }
  wanted <- unlist(wanted)
  is_whole <- !is.null(names(wanted)) || length(wanted) == table$n_columns
  if (!is.character(wanted) || anyNA(wanted) || !is_whole) {
    refuse(wanted, "column_types", "as in c(zip = \"unordered\"), or a type for each column")
  }
  chosen <- if (is.null(names(wanted))) seq_along(wanted) else match(names(wanted), table$columns)
  if (anyNA(chosen)) {
    abort("shape", "`column_types` names no column: ", quoted(names(wanted)[is.na(chosen)]))
  }
  types <- table$types %||% vector("list", table$n_columns)
  types[chosen] <- Map(overrule_type, types[chosen], wanted, position(chosen, table$columns))
  table$types <- types
  table
}

overrule_type <- function(type, wanted, column) {
  if (is.character(type$empty) && wanted == "ordered") {
    abort("argument", "column ", column, " is text, which has no order: make it an ordered factor")
  }
  if (is.double(type$empty) && wanted != type$type) {
    abort("argument", "column ", column, " holds times: convert it to make it ", wanted)
  }
  type$type <- unname(wanted)
  type
}

# The rows of a table as a matrix whose codes are those of another table.
in_codes_of <- function(table, other) {
  x <- table_matrix(table)
  for (j in which(has_names(other$types))) {
    own <- table$types[[j]]$levels
    if (!is.null(own)) x[, j] <- match(own, other$types[[j]]$levels)[x[, j] + 1] - 1
  }
  x
}

# What a model says of its columns, with the classes of those in the `table` of its fit.
add_types <- function(fit, model, table) {
  words <- model$types %||% rep("continuous", fit$n_columns)
  fit$column_types <- stats::setNames(words, fit$columns)
  typed <- which(!fit$column_types %in% c("continuous", "count"))
  if (length(typed) == 0) {
    return(fit)
  }
  fit$types <- vector("list", fit$n_columns)
  fit$types[typed] <- lapply(typed, function(j) {
    list(
      type = fit$column_types[[j]], levels = model$levels[[j]], empty = table$types[[j]]$empty,
      codes = fit[["level_codes"]][fit[["level_columns"]] == j]
    )
  })
  shares_in <- function(j) {
    shares <- fit$level_shares[, fit$level_columns == j, drop = FALSE]
    `colnames<-`(shares, as.character(as_values(fit$types[[j]]$codes, fit$types[[j]])))
  }
  coded <- unique(fit[["level_columns"]])
  shares <- stats::setNames(lapply(coded, shares_in), column_titles(fit)[coded])
  fit["level_shares"] <- list(if (length(shares) > 0) shares)
  fit[c("level_weights", "level_columns", "level_codes")] <- NULL
  if (is_mixed(fit) && !has_kernel(fit)) fit$prototypes <- as_typed_frame(fit$centers, fit)
  fit
}

has_names <- function(types) lengths(lapply(types, `[[`, "levels")) > 0

# Whether some column's cells would mean nothing to the user as numbers.
is_mixed <- function(fit) {
  any(has_names(fit[["types"]]), !fit[["column_types"]] %in% c("continuous", "count", level_types))
}

as_values <- function(cells, type) {
  cells <- unname(cells)
  if (is.null(type)) {
    return(cells)
  }
  if (!is.null(type$levels)) {
    names <- type$levels[match(cells, type$codes)]
    is_ordered <- type$type == "ordered"
    return(if (is.null(type$empty)) factor(names, type$levels, ordered = is_ordered) else names)
  }
  switch(type$type,
    date = .Date(round(cells / seconds_in_day)),
    datetime = .POSIXct(cells, if (is.null(type$empty)) "UTC" else attr(type$empty, "tzone")),
    time = , duration = as_duration(cells, type$empty %||% .difftime(double(), "secs")),
    binary = if (identical(type$codes, c(0, 1))) cells > 0.5 else cells,
    cells
  )
}

as_duration <- function(seconds, empty) {
  .difftime(as.double(.difftime(seconds, "secs"), units = units(empty)), units(empty), class(empty))
}

# A matrix of the fit's cells, as the columns that they stand for.
as_typed_frame <- function(cells, fit) {
  frame <- as.data.frame(cells)
  for (j in which(lengths(fit[["types"]]) > 0)) frame[[j]] <- as_values(cells[, j], fit$types[[j]])
  frame
}

# Each cluster's means as they print: a time is a time, and a column of levels has no place.
typed_means <- function(fit, means = fit[["cluster_means"]]) {
  if (is.null(means) || !is_mixed(fit)) {
    return(means)
  }
  as_typed_frame(means, list(types = time_types(fit)))[!fit$column_types %in% level_types]
}

time_types <- function(fit) replace(fit$types, fit$column_types %in% level_types, list(NULL))

# Likewise their standard deviations, which for any time are a duration.
typed_deviations <- function(fit) {
  as_spread <- function(type) {
    if (is.null(type) || type$type %in% level_types) {
      return(type)
    }
    days <- .difftime(double(), if (type$type == "time") "hours" else "days")
    list(type = "duration", empty = if (type$type == "duration") type$empty else days)
  }
  fit["types"] <- list(lapply(fit[["types"]], as_spread))
  typed_means(fit, fit[["cluster_sds"]])
}

#' Count the levels that a fit has not seen
#'
#' A level that was not in the data of a fit counts as a missing value wherever it turns up later.
#'
#' @param fit A fit from [mixture_clust()] or its siblings.
#' @param newdata Rows, as for [predict()][predict.geomexp_fit].
#' @return For each column that has levels, the number of rows of `newdata` with such a level.
#' @examples
#' fit <- mixture_clust(iris[1:100, ], 2, seed = 1)
#' unseen_levels(fit, iris)
#' @export
unseen_levels <- function(fit, newdata) {
  check_fit(fit)
  new <- new_rows(fit, newdata)
  counts <- as_count(.Call(C_unseen_levels, model_args(fit, x = new$x)))
  stats::setNames(counts, column_titles(fit))[fit[["column_types"]] %in% level_types]
}
