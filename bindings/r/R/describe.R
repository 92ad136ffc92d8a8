#' What sets the clusters apart
#'
#' Each column within each cluster, beside all rows together. Printed, it names what is special
#' about each cluster; plotted, it shows their profiles.
#'
#' @param fit A fit from [auto_clust()] or its siblings.
#' @param data The rows of the fit, with any columns, such as an outcome that was left out; or new
#'   rows, whose clusters are predicted. By default the data that the fit keeps. Ids, free text and
#'   lists are left out. Of the columns that most rows of a sparse matrix lack, each cluster's 20
#'   most telling are given, with the level `"non-zero"`.
#' @param weights A weight for each row; for the rows of the fit, by default its own.
#' @return A data frame with a row for each `column` and `cluster`, and for a category each `level`
#'   too. The columns of the data come in the order of their `importance`: the share of the
#'   clusters' entropy that each explains, which no transformation that keeps the order changes.
#' * `type`, and the `weight` of the cluster's rows that have a value.
#' * For levels, `share` and `overall_share`.
#' * For numbers, the quartiles `lower`, `median` and `upper`, and the same with `overall_`. Times
#'   are in seconds. `lower_rank`, `median_rank` and `upper_rank` place them among all rows.
#' * `contrast`: how far the cluster differs from the others, or 0 if chance could give as much.
#'
#' Its attribute `highlights` has a line for each cluster.
#' @examples
#' fit <- auto_clust(iris[1:4], 3, seed = 1)
#' described <- describe_clusters(fit, iris)
#' described
#' head(described, 3)
#' plot(described)
#' @export
describe_clusters <- function(fit, data = NULL, weights = NULL) {
  check_fit(fit)
  check_unedited(fit)
  position <- described_positions(fit, data)
  data <- data %||% kept_data(fit, "data")
  table <- described_table(fit, data)
  labels <- if (!is.null(position)) {
    fit$cluster[position]
  } else if (!is.null(fit$recipe$terms)) {
    predict(fit, data)
  }
  weights <- weights %||% if (!is.null(position)) fit$settings$weights[position]
  if (!is.null(weights)) weights <- as_row_values(weights, "weights", table)
  labels <- if (!is.null(labels)) unname(labels) - 1L
  as_description(.Call(C_describe, model_args(fit, x = table, labels = labels, weights = weights)),
                 table)
}

# NULL for rows that may not be those of the fit.
described_positions <- function(fit, data) {
  if (has_curves(fit)) {
    if (is.null(data) || is_curves(data)) {
      abort("argument", "for a fit of curves, `data` must be a table with a row for each curve")
    }
    return(curves_in_fit(fit, data))
  }
  if (is.null(data)) {
    return(positions_in_fit(fit, NULL))
  }
  tryCatch(positions_in_fit(fit, data), geomexp_error = function(error) NULL)
}

described_table <- function(fit, data) {
  if (is.data.frame(data)) {
    data <- plain_frame(data)
    is_readable <- function(column) is_plain(as_cells(column)$values)
    data <- data[vapply(data, is_readable, NA) & !names(data) %in% fit$recipe$id]
  }
  table <- as_table(data, "data", holes = TRUE, typed = TRUE, sparse = TRUE)
  wanted <- unlist(fit$recipe$column_types)
  wanted <- wanted[names(wanted) %in% table$columns]
  overrule_types(table, if (length(wanted) > 0) wanted)
}

quartile_names <- c("lower", "median", "upper")

# The library's, in its order.
description_columns <- c(
  "position", "cluster", "importance", "contrast", "weight", "share", "overall_share",
  quartile_names, paste0("overall_", quartile_names), paste0(quartile_names, "_rank")
)

as_description <- function(found, table) {
  numbers <- as.data.frame(replace(found$table, is.na(found$table), NA))
  names(numbers) <- description_columns
  position <- numbers$position + 1
  titles <- make.unique(column_titles(table))
  type <- as.character(found$type)
  described <- data.frame(
    column = titles[position], cluster = as.integer(numbers$cluster + 1),
    level = replace(as.character(found$level), !type %in% level_types, NA), type = type,
    numbers[-(1:2)]
  )
  types <- stats::setNames(table$types %||% vector("list", length(titles)), titles)
  structure(described, class = c("geomexp_description", "data.frame"),
            highlights = found$highlights, types = types, n = nrow(described))
}

# A part of it is a plain data frame.
#' @export
`[.geomexp_description` <- function(x, ...) {
  attributes(x)[c("highlights", "types", "n")] <- NULL
  class(x) <- "data.frame"
  NextMethod()
}

is_whole_description <- function(x) {
  identical(attr(x, "n"), nrow(x)) && all(description_columns[-1] %in% names(x))
}

most_levels_shown <- 4

# A matrix of row numbers, with a column for each cluster and a named row for each of the first
# columns, or for its most telling levels.
profile_rows <- function(x, most) {
  if (!is_whole_description(x)) refuse(x, "x", "a whole result of describe_clusters()")
  k <- length(attr(x, "highlights"))
  parts <- lapply(utils::head(unique(x$column), most), function(name) {
    rows <- matrix(which(x$column == name), ncol = k)
    levels <- x$level[rows[, 1]]
    rownames(rows) <- ifelse(is.na(levels), name, paste(name, "=", levels))
    strength <- apply(matrix(x$contrast[rows], ncol = k), 1, max)
    kept <- if (nrow(rows) == 2) 2 else sort(utils::head(order(-strength), most_levels_shown))
    rows[kept, , drop = FALSE]
  })
  do.call(rbind, c(list(matrix(0L, 0, k)), parts))
}

description_cells <- function(x, rows, prefix, digits) {
  vapply(rows, function(row) {
    fields <- paste0(prefix, c("share", quartile_names))
    values <- unlist(lapply(fields, function(name) x[[name]][row]))
    if (!is.na(values[1])) {
      sprintf("%.0f%%", 100 * values[1])
    } else if (is.na(values[3])) {
      ""
    } else if (!x$type[row] %in% c("continuous", "count")) {
      format(as_values(values[3], attr(x, "types")[[x$column[row]]]), digits = digits)
    } else {
      text <- vapply(values[c(3, 2, 4)], format, "", digits = digits)
      sprintf("%s (%s to %s)", text[1], text[2], text[3])
    }
  }, "")
}

#' @rdname describe_clusters
#' @param x,object A result of `describe_clusters()`.
#' @param most How many of the data's columns to show.
#' @param digits Significant digits to show.
#' @param ... For `plot()`, passed to [graphics::plot()].
#' @export
print.geomexp_description <- function(x, most = 8, digits = 3, ...) {
  if (!is_whole_description(x)) {
    return(NextMethod())
  }
  rows <- profile_rows(x, most)
  count <- length(unique(x$column))
  some <- if (count > most) paste0(", for ", most, " of ", count, " columns")
  writeLines(c(
    strwrap(attr(x, "highlights"), exdent = 2), "",
    paste0("Medians (quartiles) and shares by cluster", some, ":")
  ))
  cells <- c(
    sprintf("%.2f", x$importance[rows[, 1]]), description_cells(x, rows, "", digits),
    description_cells(x, rows[, 1], "overall_", digits)
  )
  titles <- list(rownames(rows), c("importance", seq_len(ncol(rows)), "all"))
  print(matrix(cells, nrow(rows), ncol(rows) + 2, dimnames = titles), quote = FALSE, right = TRUE)
  invisible(x)
}
