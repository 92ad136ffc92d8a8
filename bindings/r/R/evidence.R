#' Are the clusters real?
#'
#' Any method cuts one population into pieces, and those can be stable too. So this draws
#' references: tables of one population with the correlations, skew, ties and holes of the data. It
#' clusters each as the data were, on about 1,000 rows, and compares how far the clusters leak into
#' each other.
#'
#' @param fit A fit from [auto_clust()] or its siblings, whose options and weights are used again.
#' @param data The rows of the fit; by default the data that it keeps.
#' @param n_references How many references to draw; at least 19.
#' @inheritParams stability
#' @return A list, with `NA` for what needs two clusters if the fit has one:
#' * `has_structure`: whether `p_value` is at most 0.05, or `mixture_k` above 1.
#' * `p_value`: the chance that one population leaks as little.
#' * `leak`, `reference_leak`: the share of rows' near neighbours that lie in another cluster, over
#'   the share of all rows that do; and its mean over the references.
#' * `mixture_k`: the distinct clusters that a default mixture finds, which the fit may have missed.
#' * `stability`, `reference_stability`: the mean adjusted Rand index between 10 fits to halves.
#' * `cluster_stability`: each cluster's mean Jaccard index with the one most like it in those fits.
#' @seealso [sweep_k()], which suggests one cluster where there is no structure
#' @examples
#' evidence(kmeans_clust(iris[1:4], 4, seed = 1))
#' evidence(kmeans_clust(matrix(rlnorm(600), ncol = 2), 3))
#' @export
evidence <- function(fit, data = NULL, n_references = 19, seed = fit$seed,
                     progress = interactive()) {
  check_fit(fit)
  check_settings(fit)
  job <- list(settings = fit$settings, seed = seed %||% draw_seed(), table = own_rows(fit, data))
  values <- run_job(
    job, progress, function(args) .Call(C_evidence, args), model = fit$model,
    n_clusters = length(fit$size), n_references = as_whole(n_references, "n_references", min = 0),
    calls_back = identical(fit$kernel$name, "function")
  )
  values[is.na(values)] <- NA
  found <- list(
    has_structure = values[1] == 1, p_value = values[2], leak = values[3],
    reference_leak = values[4], mixture_k = as.integer(values[5]), stability = values[6],
    reference_stability = values[7], cluster_stability = values[-(1:7)]
  )
  structure(found, class = "geomexp_evidence")
}

#' @export
print.geomexp_evidence <- function(x, ...) {
  writeLines(c(
    paste0(
      "These data show ", if (!x$has_structure) "no ", "more structure than one population would."
    ),
    paste("Distinct clusters that a default mixture finds:", x$mixture_k),
    if (length(x$cluster_stability) > 1) {
      c(
        sprintf(
          "Leak between clusters: %.3f, against %.3f for one population (p = %.2g)", x$leak,
          x$reference_leak, x$p_value
        ),
        sprintf("Stability: %.2f, against %.2f", x$stability, x$reference_stability),
        paste("Of each cluster:", toString(sprintf("%.2f", x$cluster_stability)))
      )
    }
  ))
  invisible(x)
}
