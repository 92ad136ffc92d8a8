#' Print and summarise a fit
#'
#' @param x,object A fit from [expectile_clust()] or its siblings.
#' @param digits Significant digits to show.
#' @param ... Not used.
#' @return `summary()` returns a list whose `clusters` is a data frame of each cluster's `size`,
#'   total `weight` and summed `loss`. `print()` returns `x` invisibly.
#' @examples
#' summary(expectile_clust(faithful, 2, seed = 1))
#' @export
summary.geomexp_fit <- function(object, ...) {
  structure(list(fit = object, clusters = cluster_table(object)), class = "summary.geomexp_fit")
}

#' @rdname summary.geomexp_fit
#' @export
print.geomexp_fit <- function(x, digits = max(3, getOption("digits") - 3), ...) {
  writeLines(strwrap(fit_heading(x, digits), exdent = 2))
  if (!has_kernel(x)) {
    print_columns("Centres", x$centers, digits)
    if (has_indices(x)) print_columns("Indices (tails lie the opposite way)", x$indices, digits)
  }
  invisible(x)
}

#' @export
print.summary.geomexp_fit <- function(x, digits = max(3, getOption("digits") - 3), ...) {
  writeLines(c(strwrap(fit_heading(x$fit, digits), exdent = 2), ""))
  print(x$clusters, digits = digits, row.names = FALSE)
  if (!is.null(x$fit$radius_profile)) {
    writeLines(c("", "Radii tried:"))
    print(x$fit$radius_profile, digits = digits, row.names = FALSE)
  }
  invisible(x)
}

cluster_table <- function(fit) {
  data.frame(
    cluster = factor(seq_along(fit$size)), size = fit$size, weight = fit$cluster_weights,
    loss = fit$cluster_losses
  )
}

counted <- function(count, noun) paste0(count, " ", noun, if (count != 1) "s")

fit_heading <- function(fit, digits) {
  number <- function(value) format(value, digits = digits)
  c(
    paste0(
      method_titles[[fit$method]], " with ", counted(length(fit$size), "cluster"), " of size",
      if (length(fit$size) > 1) "s", " ", toString(fit$size)
    ),
    if (!is.null(fit$kernel)) paste("Kernel:", format(fit$kernel)),
    if (!is.null(fit$bandwidth)) paste("Bandwidth:", number(fit$bandwidth)),
    if (!is.null(fit$landmark_rows)) {
      paste0(
        "Approximate: ", counted(length(fit$landmark_rows), "landmark"), ", leaving out ",
        number(100 * fit$approximation_error), "% of the kernel's trace"
      )
    },
    if (has_indices(fit)) {
      paste0(
        "Index radius: ", number(fit$index_radius),
        if (!is.null(fit$radius_profile)) ", chosen from the data"
      )
    },
    paste0(
      "Objective: ", number(fit$objective), if (fit$converged) ", " else ", not ",
      "converged after ", counted(fit$iter, "iteration")
    ),
    if (isTRUE(fit$totss > 0)) {
      share <- number(100 * fit$betweenss / fit$totss)
      paste0("Between clusters: ", share, "% of the total sum of squares")
    }
  )
}

print_columns <- function(title, values, digits, most = 8) {
  if (ncol(values) > most) title <- paste0(title, ", ", most, " of ", ncol(values), " columns")
  writeLines(c("", paste0(title, ":")))
  print(values[, seq_len(min(most, ncol(values))), drop = FALSE], digits = digits)
}
