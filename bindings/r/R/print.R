#' Print and summarise a fit
#'
#' Both say so where one column holds nearly all the variance, or a kernel is too narrow. The
#' summary also shows each cluster's means and standard deviations, and, if the fit keeps its data,
#' what [describe_clusters()] finds in them.
#'
#' @param x,object A fit from [expectile_clust()] or its siblings.
#' @param digits Significant digits to show.
#' @param ... Not used.
#' @return `summary()` returns a list whose `clusters` is a data frame of each cluster's `size`,
#'   total `weight` and summed `loss`, and for a mixture its `share`; and any `description`.
#'   `print()` returns `x` invisibly.
#' @examples
#' summary(expectile_clust(faithful, 2, seed = 1))
#' @export
summary.geomexp_fit <- function(object, ...) {
  has_columns <- !is.null(object$data) && !has_curves(object) && !is_precomputed(object)
  # The rest needs no data, so it is shown even if those have changed.
  description <- if (has_columns) {
    tryCatch(describe_clusters(object), geomexp_error = function(error) NULL)
  }
  parts <- list(fit = object, clusters = cluster_table(object), description = description)
  structure(parts, class = "summary.geomexp_fit")
}

#' @rdname summary.geomexp_fit
#' @export
print.geomexp_fit <- function(x, digits = max(3, getOption("digits") - 3), ...) {
  writeLines(strwrap(fit_heading(x, digits), exdent = 2))
  if (has_curves(x)) {
    return(invisible(x))
  }
  if (is_mixed(x)) {
    print_columns("Means", typed_means(x), digits)
    print_levels(x, digits)
  } else if (has_kernel(x) || is_mixture(x)) {
    print_columns("Means", x[["cluster_means"]], digits)
  } else {
    print_columns("Centres", x$centers, digits)
    if (has_indices(x)) print_columns("Indices (tails lie the opposite way)", x$indices, digits)
  }
  invisible(x)
}

#' @export
print.summary.geomexp_fit <- function(x, digits = max(3, getOption("digits") - 3), ...) {
  writeLines(c(strwrap(fit_heading(x$fit, digits), exdent = 2), ""))
  print(x$clusters, digits = digits, row.names = FALSE)
  if (!is.null(x$description)) {
    writeLines("")
    print(x$description)
  }
  if (!has_curves(x$fit)) {
    print_columns("Means", typed_means(x$fit), digits)
    print_columns("Standard deviations", typed_deviations(x$fit), digits)
    if (is_mixed(x$fit) && is.null(x$description)) print_levels(x$fit, digits)
  }
  print_trials("Candidates:", x$fit[["candidates"]], digits)
  print_trials("Radii tried:", x$fit$radius_profile, digits)
  if (chose_k(x$fit)) print_trials("Numbers of clusters tried:", x$fit$k_profile, digits)
  invisible(x)
}

print_trials <- function(title, trials, digits) {
  if (!is.null(trials)) {
    writeLines(c("", title))
    print(trials, digits = digits, row.names = FALSE)
  }
}

cluster_table <- function(fit) {
  clusters <- data.frame(
    cluster = factor(seq_along(fit$size)), size = fit$size, weight = fit$cluster_weights,
    loss = fit$cluster_losses
  )
  clusters$share <- fit[["shares"]]
  clusters
}

counted <- function(count, noun) paste0(count, " ", noun, if (count != 1) "s")

print_columns <- function(title, values, digits, most = 8) {
  if (length(values) == 0) {
    return()
  }
  if (ncol(values) > most) title <- paste0(title, ", ", most, " of ", ncol(values), " columns")
  writeLines(c("", paste0(title, ":")))
  print(values[, seq_len(min(most, ncol(values))), drop = FALSE], digits = digits)
}

print_levels <- function(fit, digits, most = 8) {
  for (j in seq_len(min(most, length(fit$level_shares)))) {
    shares <- fit$level_shares[[j]]
    commonest <- rank(-colSums(fit$cluster_weights * shares, na.rm = TRUE), ties.method = "first")
    if (ncol(shares) > most) shares <- shares[, order(commonest), drop = FALSE]
    print_columns(paste("Shares of", names(fit$level_shares)[j]), round(shares, 2), digits, most)
  }
  rest <- length(fit$level_shares) - most
  if (rest > 0) writeLines(c("", paste("`level_shares` has", counted(rest, "more column"))))
}
