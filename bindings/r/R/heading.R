# The lines that open a printed fit.

fit_heading <- function(fit, digits) {
  number <- function(value) format(value, digits = digits)
  percent <- function(share) paste0(number(100 * share), "%")
  c(
    title_line(fit), .Call(C_choices, fit[c("model", "columns")]),
    data_lines(fit, number, percent), kernel_lines(fit, number, percent),
    result_lines(fit, number, percent), .Call(C_advice, fit[c("model", "columns")])
  )
}

# Whether the model was made from centres, and has seen no row.
is_unfitted <- function(fit) count_rows(fit) == 0

title_line <- function(fit) {
  k <- length(fit$size)
  sizes <- paste0(" of size", if (k > 1) "s", " ", toString(fit$size))
  paste0(
    method_titles[[fit$method]], " with ", counted(k, "cluster"),
    if (is_unfitted(fit)) ", from given centres" else sizes
  )
}

data_lines <- function(fit, number, percent) {
  c(
    if (has_curves(fit)) paste("Curves:", describe_smoother(fit, number)),
    if (!is.null(fit[["scale_spreads"]]) && is.null(fit[["candidates"]])) {
      paste("Scale:", fit$settings$options$scale$value %||% "learned from the data")
    },
    if (!is.null(fit[["components"]])) {
      paste0(
        "Clustered on ", counted(nrow(fit$components), "principal component"), ", with ",
        percent(fit$variance_kept), " of the variance"
      )
    },
    if (!is.null(fit[["n_outliers"]])) paste("Outliers, with label 0:", fit$n_outliers),
    if (is_updated(fit)) {
      seen <- format(fit$n_rows_seen, scientific = FALSE)
      paste("Rows seen:", seen, "(the sizes and the objective are the last batch's)")
    },
    if (is_slim(fit) && !is_unfitted(fit)) "Slim: it keeps no results for single rows"
  )
}

kernel_lines <- function(fit, number, percent) {
  c(
    if (!is.null(fit$kernel)) paste("Kernel:", format(fit$kernel)),
    if (!is.null(fit$bandwidth)) paste("Bandwidth:", number(fit$bandwidth)),
    if (!is.null(fit$landmark_rows)) {
      paste0(
        "Approximate: ", counted(length(fit$landmark_rows), "landmark"), ", leaving out ",
        percent(fit$approximation_error), " of the kernel's trace"
      )
    },
    if (!is.null(fit[["eigenvalues"]])) {
      paste0(
        "Graph: ", counted(fit$n_neighbors, "neighbour"), ", ", counted(fit$n_pieces, "piece"),
        "; lowest eigenvalues ", toString(signif(zapsmall(fit$eigenvalues), 2))
      )
    }
  )
}

result_lines <- function(fit, number, percent) {
  ending <- paste0(if (!fit$converged) "not ", "converged after ", counted(fit$iter, "iteration"))
  c(
    if (has_indices(fit)) {
      paste0(
        "Index radius: ", number(fit$index_radius),
        if (!is.null(fit$radius_profile)) ", chosen from the data"
      )
    },
    if (is_mixture(fit)) mixture_lines(fit, number),
    if (!is_unfitted(fit)) paste0("Objective: ", number(fit$objective), ", ", ending),
    if (isTRUE(fit$totss > 0)) {
      paste("Between clusters:", percent(fit$betweenss / fit$totss), "of the total sum of squares")
    }
  )
}

mixture_lines <- function(fit, number) {
  degrees <- fit$tail_degrees
  tails <- if (is.finite(degrees)) paste("Student's, with", number(degrees), "degrees of freedom")
  c(
    if (chose_k(fit)) paste("Chosen from k =", paste(range(fit$k_profile$k), collapse = " to ")),
    paste("Shares:", toString(number(fit$shares))),
    paste("Tails:", tails %||% "Gaussian"),
    paste0(
      "Log likelihood: ", number(fit$log_likelihood), ", with ",
      counted(fit$n_parameters, "parameter"), "; BIC ", number(fit$bic)
    )
  )
}
