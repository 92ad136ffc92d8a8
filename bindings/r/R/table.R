# Describes the user's data to the C glue without copying it: `values` is a matrix, a vector or a
# list of columns, and `chosen` says which columns to read, in which order. `like` is a table or a
# fit whose columns the data must have.
as_table <- function(x, what = "x", like = NULL) {
  table <- if (is.data.frame(x)) {
    frame_table(x)
  } else {
    array_table(x, what, vector_is_row = !is.null(like) && like$n_columns > 1)
  }
  table$chosen <- choose_columns(table, like, what)
  if (is.list(table$values)) check_numeric_columns(table, what)
  check_finite(table, what)
  table$columns <- table$columns[table$chosen]
  table$n_columns <- length(table$chosen)
  table
}

# These keep 64-bit integers in the bits of a double.
from_integer64 <- function(values) {
  if (inherits(values, "integer64")) as.double(values) else values
}

frame_table <- function(x) {
  values <- lapply(x, from_integer64)
  if (any(vapply(values, is.matrix, NA))) {
    values <- do.call(c, unname(Map(split_matrix_column, values, names(values))))
  }
  list(
    values = values, n = nrow(x), n_columns = length(values), columns = names(values),
    rows = if (.row_names_info(x) > 0) row.names(x)
  )
}

split_matrix_column <- function(column, name) {
  if (!is.matrix(column)) {
    return(stats::setNames(list(column), name))
  }
  index <- seq_len(ncol(column))
  if (ncol(column) != 1) name <- paste(name, colnames(column) %||% index, sep = ".")[index]
  stats::setNames(lapply(index, function(j) column[, j]), name)
}

array_table <- function(x, what, vector_is_row) {
  if (isS4(x) && length(dim(x)) == 2 && !is.matrix(x)) x <- as.matrix(x)
  if (!is.numeric(x) || length(dim(x)) > 2 || inherits(x, "dist")) {
    refuse(x, what, "a numeric matrix, vector or data frame")
  }
  shape <- if (is.matrix(x)) {
    list(n = nrow(x), n_columns = ncol(x), rows = rownames(x), columns = colnames(x))
  } else if (vector_is_row) {
    list(n = 1L, n_columns = length(x), rows = NULL, columns = names(x))
  } else {
    list(n = length(x), n_columns = 1L, rows = names(x), columns = NULL)
  }
  c(list(values = from_integer64(x)), shape)
}

choose_columns <- function(table, like, what) {
  wanted <- like$columns
  if (!is.null(wanted) && !is.null(table$columns) && !identical(wanted, table$columns)) {
    return(match_names(wanted, table$columns, what))
  }
  if (!is.null(like) && table$n_columns != like$n_columns) {
    abort(
      "shape", "`", what, "` has ", table$n_columns, " columns, but ", like$n_columns, " are needed"
    )
  }
  seq_len(table$n_columns)
}

match_names <- function(wanted, given, what) {
  advice <- ". Columns are matched by name; remove the names to match them by position"
  absent <- setdiff(wanted, given)
  if (length(absent) > 0) abort("shape", "`", what, "` has no column ", quoted(absent), advice)
  repeated <- intersect(wanted, c(wanted[duplicated(wanted)], given[duplicated(given)]))
  if (length(repeated) > 0) {
    abort("shape", "`", what, "` is ambiguous: the name ", quoted(repeated), " repeats", advice)
  }
  match(wanted, given)
}

position <- function(index, names) {
  if (is.null(names)) index else paste0(index, " (", quoted(names[index]), ")")
}

check_numeric_columns <- function(table, what) {
  for (j in table$chosen) {
    column <- table$values[[j]]
    if (!is.numeric(column) || length(column) != table$n) {
      abort(
        "argument", "column ", position(j, table$columns), " of `", what,
        "` is not numeric: its class is ", quoted(class(column)[1])
      )
    }
  }
}

column_of <- function(table, j) {
  if (is.list(table$values)) {
    unclass(table$values[[j]])
  } else {
    .subset(table$values, (j - 1) * table$n + seq_len(table$n))
  }
}

# Allocates nothing. A sum that overflows only costs a closer look.
surely_finite <- function(values) {
  if (is.integer(values)) !anyNA(values) else is.finite(sum(unclass(values)))
}

# The library checks this too, but knows neither the names nor the caller's order of columns.
check_finite <- function(table, what) {
  parts <- if (is.list(table$values)) table$values[table$chosen] else list(table$values)
  if (all(vapply(parts, surely_finite, NA))) {
    return(invisible())
  }
  first_bad <- vapply(table$chosen, function(j) match(FALSE, is.finite(column_of(table, j))), 0L)
  if (!all(is.na(first_bad))) {
    row <- min(first_bad, na.rm = TRUE)
    column <- min(table$chosen[first_bad %in% row])
    abort(
      "not_finite", "`", what, "` has ", column_of(table, column)[row], " in row ",
      position(row, table$rows), ", column ", position(column, table$columns),
      "; every value must be finite"
    )
  }
}

table_matrix <- function(table) {
  values <- vapply(table$chosen, function(j) as.double(column_of(table, j)), double(table$n))
  matrix(values, table$n, table$n_columns, dimnames = list(table$rows, table$columns))
}

# A vector of the same length as a row: a centre, an index, or quadrature weights.
as_row <- function(value, what, like) {
  table <- as_table(value, what, like)
  if (table$n != 1) abort("shape", "`", what, "` must be one row, not ", table$n)
  table
}

# Its rows follow its columns into the order of the data.
as_gram <- function(value, what, like) {
  table <- as_table(value, what, like)
  if (table$n != table$n_columns) {
    abort("shape", "`", what, "` must be square, not ", table$n, " x ", table$n_columns)
  }
  as_table(table_matrix(table)[rank(table$chosen), , drop = FALSE])
}

as_geometry <- function(weights, gram, like) {
  list(
    geometry_weights = if (!is.null(weights)) as_row(weights, "geometry_weights", like),
    geometry_gram = if (!is.null(gram)) as_gram(gram, "geometry_gram", like)
  )
}

# The rows that a fit was made from: given again, or else kept in it.
fit_table <- function(fit, data) {
  table <- as_table(data %||% kept_data(fit, "data"), "data", fit)
  check_same_rows(table$n, fit$cluster, "data")
  table
}

kept_data <- function(fit, what) {
  fit$data %||% abort("argument", "this fit does not keep its data, so `", what, "` is needed")
}

check_same_rows <- function(n, labels, what) {
  if (n != length(labels)) {
    abort("shape", "`", what, "` has ", n, " rows, but there are ", length(labels), " labels")
  }
}
