# Describes the user's data to the C glue without copying it: `values` is a matrix, a vector or a
# list of columns, and `chosen` says which columns to read, in which order. `like` is a table or a
# fit whose columns the data must have. `rows` replaces the row names, and `skip` names columns to
# leave out. `holes` says whether NA is allowed, and is NULL where no option could allow it.
# A `typed` frame may have factors, text and times, and its table then has their `types`.
# With `sparse`, a sparse matrix stays so, for the routines that take a view.
as_table <- function(x, what = "x", like = NULL, rows = NULL, skip = NULL, holes = NULL,
                     typed = FALSE, sparse = FALSE) {
  if (sparse && is_sparse(x)) {
    return(as_sparse_table(x, what, like, rows, skip))
  }
  table <- if (is.data.frame(x)) {
    frame_table(x)
  } else {
    array_table(x, what, vector_is_row = !is.null(like) && like$n_columns > 1)
  }
  if (!is.null(rows)) table$rows <- rows
  table$chosen <- choose_columns(table, like, what)
  if (!is.null(skip)) table$chosen <- setdiff(table$chosen, which(table$columns %in% skip))
  if (is.list(table$values) && typed) table <- with_types(table, like[["types"]])
  if (is.list(table$values)) check_numeric_columns(table, what)
  check_finite(table, what, holes)
  table$columns <- table$columns[table$chosen]
  table$units <- table$units[table$chosen]
  table$n_columns <- length(table$chosen)
  check_units(table$units, like$units, table$columns, what)
  table
}

frame_table <- function(x) {
  columns <- Map(split_column, lapply(x, without_class), names(x) %||% character(length(x)))
  values <- do.call(c, unname(columns)) %||% list()
  list(
    values = values, n = nrow(x), n_columns = length(values),
    columns = if (!is.null(names(x))) names(values), rows = row_names(x),
    units = rep(vapply(x, unit_of, "", USE.NAMES = FALSE), lengths(columns))
  )
}

row_names <- function(x) {
  if (is.data.frame(x)) {
    if (.row_names_info(x) > 0) row.names(x)
  } else if (length(dim(x)) == 2) {
    rownames(x)
  } else {
    names(x)
  }
}

# A matrix in a data frame stands for its columns.
split_column <- function(column, name) {
  if (!is.matrix(column) || !is_plain(column)) {
    return(stats::setNames(list(column), name))
  }
  index <- seq_len(ncol(column))
  if (ncol(column) != 1) name <- paste(name, colnames(column) %||% index, sep = ".")[index]
  stats::setNames(lapply(index, function(j) column[, j]), name)
}

array_table <- function(given, what, vector_is_row) {
  x <- without_class(given)
  if (!(is_plain(x) || (is.raw(x) && is.matrix(x))) || length(dim(x)) > 2) {
    refuse(x, what, "a numeric matrix, vector or data frame", advice = conversion_advice(x))
  }
  shape <- if (is.matrix(x)) {
    list(n = nrow(x), n_columns = ncol(x), rows = rownames(x), columns = colnames(x))
  } else if (vector_is_row) {
    list(n = 1L, n_columns = length(x), rows = NULL, columns = names(x))
  } else {
    list(n = length(x), n_columns = 1L, rows = names(x), columns = NULL)
  }
  c(list(values = x, units = rep(unit_of(given), shape$n_columns)), shape)
}

choose_columns <- function(table, like, what) {
  wanted <- like$columns
  if (!is.null(wanted) && !is.null(table$columns) && !identical(wanted, table$columns)) {
    args <- list(wanted = wanted, names = table$columns, what = paste0("`", what, "`"))
    as_shape <- function(error) abort("shape", conditionMessage(error))
    return(tryCatch(.Call(C_match_columns, args), geomexp_error_argument = as_shape))
  }
  if (!is.null(like) && table$n_columns != like$n_columns) {
    abort(
      "shape", "`", what, "` has ", table$n_columns, " columns, but ", like$n_columns, " are needed"
    )
  }
  seq_len(table$n_columns)
}

position <- function(index, names) {
  if (is.null(names)) index else paste0(index, " (", quoted(names[index]), ")")
}

check_numeric_columns <- function(table, what) {
  for (j in table$chosen) {
    column <- table$values[[j]]
    if (!is_plain(column) || length(column) != table$n) {
      abort(
        "argument", "column ", position(j, table$columns), " of `", what,
        "` is not numeric: its class is ", quoted(class(column)[1]), conversion_advice(column)
      )
    }
  }
}

column_of <- function(table, j) {
  if (is.list(table$values)) {
    table$values[[j]]
  } else {
    table$values[(j - 1) * table$n + seq_len(table$n)]
  }
}

# Allocates nothing. A sum that overflows only costs a closer look.
surely_finite <- function(values, holes) {
  if (is.double(values)) is.finite(sum(values, na.rm = holes)) else holes || !anyNA(values)
}

# The library checks this too, but knows neither the names nor the caller's order of columns.
check_finite <- function(table, what, holes) {
  parts <- if (is.list(table$values)) table$values[table$chosen] else list(table$values)
  if (all(vapply(parts, surely_finite, NA, isTRUE(holes)))) {
    return(invisible())
  }
  is_bad <- if (isTRUE(holes)) is.infinite else Negate(is.finite)
  first_bad <- vapply(table$chosen, function(j) match(TRUE, is_bad(column_of(table, j))), 0L)
  if (!all(is.na(first_bad))) {
    row <- min(first_bad, na.rm = TRUE)
    column <- min(table$chosen[first_bad %in% row])
    value <- column_of(table, column)[row]
    abort(
      "not_finite", "`", what, "` has ", value, " in row ", position(row, table$rows), ", column ",
      position(column, table$columns), "; every value must be finite",
      if (isFALSE(holes) && is.na(value)) ", unless the fit is made with `missing = \"allow\"`"
    )
  }
}

table_matrix <- function(table) {
  if (is_sparse_table(table)) {
    return(shown_in_full(table))
  }
  values <- vapply(table$chosen, function(j) as.double(column_of(table, j)), double(table$n))
  matrix(values, table$n, table$n_columns, dimnames = list(table$rows, table$columns))
}

# A matrix that is already checked, such as one from table_matrix().
matrix_table <- function(x) {
  list(
    values = x, n = nrow(x), n_columns = ncol(x), chosen = seq_len(ncol(x)), rows = rownames(x),
    columns = colnames(x)
  )
}

table_rows <- function(table, rows) {
  if (is_sparse_table(table)) {
    return(as_sparse_table(table$values[rows, , drop = FALSE], "x", NULL, table$rows[rows], NULL))
  }
  c(matrix_table(table_matrix(table)[rows, , drop = FALSE]), list(types = table[["types"]]))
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
  matrix_table(table_matrix(table)[rank(table$chosen), , drop = FALSE])
}

as_geometry <- function(weights, gram, like) {
  list(
    geometry_weights = if (!is.null(weights)) as_row(weights, "geometry_weights", like),
    geometry_gram = if (!is.null(gram)) as_gram(gram, "geometry_gram", like)
  )
}
