# The sparse matrices of Matrix as tables. The library reads their slots, and checks what they hold.

is_sparse <- function(x) {
  if (!isS4(x)) {
    return(FALSE)
  }
  package <- attr(class(x), "package")
  if (is_string(package)) requireNamespace(package, quietly = TRUE)
  inherits(x, "sparseMatrix")
}

sparse_table <- function(x) {
  if (!inherits(x, c("dgRMatrix", "dgCMatrix"))) {
    x <- Reduce(methods::as, c("dMatrix", "generalMatrix", "CsparseMatrix"), x)
  }
  by_rows <- inherits(x, "dgRMatrix")
  arrays <- list(
    values = x@x, indices = if (by_rows) x@j else x@i, offsets = x@p,
    layout = if (by_rows) "csr" else "csc"
  )
  lines <- dim(x)[2 - by_rows]
  if (length(x@p) != lines + 1 || length(arrays$indices) != length(x@x)) {
    abort("shape", "the slots of this sparse matrix do not suit its dimensions")
  }
  c(matrix_table(x), list(sparse = arrays))
}

# as_table() for a sparse matrix.
as_sparse_table <- function(x, what, like, rows, skip) {
  table <- sparse_table(x)
  chosen <- setdiff(choose_columns(table, like, what), which(table$columns %in% skip))
  if (!identical(chosen, table$chosen)) table <- sparse_table(x[, chosen, drop = FALSE])
  if (!is.null(rows)) table$rows <- rows
  table
}

is_sparse_table <- function(table) !is.null(table[["sparse"]])

# Plots and residuals have a number for each cell, so they are only for a matrix of this many.
most_cells_shown <- 1e7

shown_in_full <- function(table) {
  if (as.double(table$n) * table$n_columns > most_cells_shown) {
    abort(
      "unsupported", "this needs every cell of a sparse matrix of ", table$n, " x ",
      table$n_columns, ", which is never made dense. Give it fewer rows"
    )
  }
  `dimnames<-`(as.matrix(table$values), list(table$rows, table$columns))
}
