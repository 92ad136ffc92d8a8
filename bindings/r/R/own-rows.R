# A fit's labels, losses and weights belong to the rows that it saw, in their order. Everything that
# pairs them with data comes through here, even for the data that the fit keeps: data.table changes
# those in place.

# Where each of `wanted` is among `given`, if they are the same distinct names in another order.
order_by_name <- function(given, wanted) {
  if (length(given) == length(wanted) && !identical(given, wanted) && !anyDuplicated(wanted)) {
    order <- match(wanted, given)
    if (length(order) > 0 && !anyNA(order)) order
  }
}

# One number for each row of the table.
as_row_values <- function(values, what, table) {
  numbers <- as_numbers(values, what, table$n)
  order <- order_by_name(row_names(values), table$rows)
  if (is.null(order)) numbers else numbers[order]
}

# The table in the fit's order. If that is not the order given, `position` has each given row's.
own_rows <- function(fit, data, what = "data") {
  check_has_rows(fit)
  table <- in_fit_order(fit, read_rows(fit, data %||% kept_data(fit, what), what), what)
  difference <- first_difference(fit, table)
  if (!is.null(difference)) refuse_other_rows(if (!is.null(data)) what, difference)
  table
}

in_fit_order <- function(fit, table, what) {
  check_same_rows(table$n, fit$cluster, what)
  found <- order_by_name(table$rows, names(fit$cluster))
  if (is.null(found)) {
    return(table)
  }
  c(table_rows(table, found), list(position = order(found)))
}

# Values for the rows of own_rows(), in the order that the user gave those.
as_given <- function(values, table) {
  if (is.null(table$position)) {
    values
  } else if (is.matrix(values)) {
    values[table$position, , drop = FALSE]
  } else {
    values[table$position]
  }
}

# The library's message, or NULL. A model loaded without its kernel function cannot tell.
first_difference <- function(fit, table) {
  tryCatch(
    .Call(C_check_rows, model_args(fit, x = table)),
    geomexp_error_argument = conditionMessage, geomexp_error_unsupported = function(error) NULL
  )
}

refuse_other_rows <- function(what, reason) {
  if (is.null(what)) {
    abort("argument", "the data that this fit keeps have changed since it was made: ", reason)
  }
  abort(
    "argument", "`", what, "` is not what this fit saw: ", reason,
    ". To label other rows, use predict()"
  )
}

# Each row's position in the fit, for data that need not have the columns that were clustered.
positions_in_fit <- function(fit, data) {
  check_has_rows(fit)
  if (is.null(data)) {
    return(own_rows(fit, NULL)$position %||% seq_along(fit$cluster))
  }
  check_same_rows(NROW(data), fit$cluster, "data")
  names <- ids_of(data, fit$recipe$id) %||% row_names(data)
  position <- order_by_name(names(fit$cluster), names) %||% seq_along(fit$cluster)
  verified <- verify_all_columns(fit, data) || verify_some_columns(fit, data, position)
  seen <- names(fit$cluster)[position]
  if (!verified && !is.null(names) && !is.null(seen) && !identical(names, seen)) {
    refuse_other_rows("data", "its row names differ")
  }
  position
}

# These two give FALSE where they cannot tell, and an error where the rows differ. Both let in the
# data as they were before scale(), which is how people attach labels to a table.
verify_all_columns <- function(fit, data) {
  table <- tryCatch(read_rows(fit, data, "data"), geomexp_error = function(error) NULL)
  if (is.null(table)) {
    return(FALSE)
  }
  table <- in_fit_order(fit, table, "data")
  difference <- first_difference(fit, table)
  if (is.null(difference)) {
    return(TRUE)
  }
  if (!is.null(fit$data) && is.null(fit$recipe$terms)) {
    return(verify_columns(table_matrix(table), table_matrix(own_rows(fit, NULL))))
  }
  standard <- scale(table_matrix(table))
  if (sum(is.na(standard)) > sum(is.na(table_matrix(table))) ||
        !is.null(first_difference(fit, matrix_table(standard)))) {
    refuse_other_rows("data", difference)
  }
  TRUE
}

verify_some_columns <- function(fit, data, position) {
  shared <- intersect(fit$columns, colnames(data))
  if (length(shared) == 0 || is.null(fit$data)) {
    return(FALSE)
  }
  data <- plain_frame(as_frame(data, "data"))
  shared <- Filter(function(name) is_plain(data[[name]]) && NCOL(data[[name]]) == 1, shared)
  seen <- table_matrix(own_rows(fit, NULL))[position, shared, drop = FALSE]
  length(shared) > 0 && verify_columns(as.matrix(data[shared]), seen)
}

verify_columns <- function(given, seen) {
  for (j in seq_len(ncol(seen))) {
    column <- as.double(given[, j])
    known <- !is.na(column)
    forms <- list(column, scale(column), scale(column, scale = FALSE), scale(column, FALSE))
    same <- function(form) isTRUE(all.equal(form[known], as.vector(seen[known, j])))
    if (!any(vapply(forms, same, NA))) {
      refuse_other_rows("data", paste("column", quoted(colnames(seen)[j] %||% paste(j)), "differs"))
    }
  }
  TRUE
}

check_has_rows <- function(fit) {
  if (is_slim(fit)) {
    abort("unsupported", "this model is slim: it has no rows of its own. Label some with predict()")
  }
}

own_labels <- function(fit) {
  check_has_rows(fit)
  fit$cluster
}

kept_data <- function(fit, what) {
  fit$data %||% abort("argument", "this fit does not keep its data, so `", what, "` is needed")
}

check_same_rows <- function(n, labels, what) {
  if (n != length(labels)) {
    abort("shape", "`", what, "` has ", n, " rows, but there are ", length(labels), " labels")
  }
}
