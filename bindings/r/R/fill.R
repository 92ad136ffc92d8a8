#' Fill the holes in a table
#'
#' Each missing value becomes the mean of its column in the row's cluster. A mixture gives the
#' mean given the row's other cells. A factor gets the commonest or likeliest level.
#'
#' @param fit A mixture, or a fit made with `missing = "allow"`.
#' @param data A matrix or data frame; by default the data of the fit.
#' @return `data`, with the holes filled in the columns that were clustered. Where those are not
#'   its own columns, as with `~ log(a)`, a matrix of them.
#' @examples
#' fit <- kmeans_clust(airquality[1:4], 3, scale = TRUE, missing = "allow", seed = 1)
#' head(fill_missing(fit, airquality))
#' @export
fill_missing <- function(fit, data = NULL) {
  check_fit(fit)
  if (has_curves(fit)) abort("unsupported", "for the values of curves, use evaluate_curves()")
  data <- data %||% kept_data(fit, "data")
  table <- read_rows(fit, data, "data")
  filled <- filled_rows(fit, table)
  columns <- own_positions(table, data)
  if (is.null(columns)) {
    return(if (is_mixed(fit)) as_typed_frame(filled, fit) else filled)
  }
  if (!is.data.frame(data)) {
    data <- without_class(data)
    return(replace(data, c(outer(seq_len(table$n), (columns - 1) * table$n, "+")), filled))
  }
  for (j in which(colSums(is.na(table_matrix(table))) > 0)) {
    column <- data[[columns[j]]]
    type <- fit[["types"]][[j]]
    data[[columns[j]]] <- if (!is.null(type)) {
      fill_typed(column, filled[, j], type)
    } else if (inherits(column, "units")) {
      `attributes<-`(filled[, j], attributes(column))
    } else {
      unname(filled[, j])
    }
  }
  data
}

# A column keeps its class, unless it has nothing but holes. A factor gains any level that it lacks.
fill_typed <- function(column, cells, type) {
  own <- as_cells(without_class(column))
  holes <- is.na(own$values)
  if (is.logical(column) && all(holes)) {
    return(as_values(cells, type))
  }
  if (is.double(own$type$empty)) type <- own$type
  values <- as_values(cells[holes], type)
  if (is.factor(column) || is.character(column)) {
    values <- as.character(values)
    if (is.factor(column)) levels(column) <- union(levels(column), values)
  } else if (!is.null(type$levels)) {
    values <- utils::type.convert(as.character(values), as.is = TRUE)
  }
  replace(column, holes, values)
}

filled_rows <- function(fit, table) predict_values(fit, table, "filled", table$columns)

# Where the table's columns are among those of the data, or NULL if they are made from them.
own_positions <- function(table, data) {
  given <- if (is.null(dim(data))) names(data) else colnames(data)
  if (is.null(table$columns) || identical(table$columns, given)) {
    return(seq_len(table$n_columns))
  }
  if (all(table$columns %in% given)) match(table$columns, given)
}
