#' Compare numbers of clusters
#'
#' Fits each `k` with one seed, and measures the fit in its own space and with its weights.
#' A mixture's silhouettes are all in the space of the fit that its criterion favours.
#'
#' The objective falls as the index radius grows, so objectives compare only at one radius. Where a
#' rule chooses it, every `k` is fitted again at the lower median of the radii chosen. The same goes
#' for the number of components that a mixture takes of curves.
#'
#' @param x The data or a formula, as for `method`. For the other functions, a sweep.
#' @param k The numbers of clusters to try.
#' @param method [expectile_clust()] or one of its siblings.
#' @param ... Passed to `method`, such as `index_radius` or `kernel`. For `plot()`, passed to
#'   [graphics::plot()].
#' @param measures Which to compute; the other is `NA`, as both are at `k = 1`. Leave out the
#'   silhouette for very many rows.
#' @param n_fits,fraction As for [stability()].
#' @inheritParams expectile_clust
#' @return A data frame of class `geomexp_sweep`, with columns `k`, `objective`, `silhouette` (the
#'   mean width), `stability`, `index_radius` and, for a mixture, `criterion`. Its attribute `seed`
#'   gives the same fits again. For the other methods, if 1 is among `k`, `structure` says whether
#'   [evidence()] finds more than one population at the best of the other `k`.
#'
#'   `suggested_k()` gives the `k` with a mixture's lowest criterion; 1 if there is no structure; or
#'   else the highest mean silhouette.
#'   Without that measure it gives the largest of the most stable, and without either
#'   the elbow: the `k` whose objective lies furthest below the line between the first and the last.
#'   Its attribute `rule` says which, and so does the printed sweep.
#' @examples
#' sweep <- sweep_k(scale(faithful), 1:5, kmeans_clust, seed = 1)
#' sweep
#' plot(sweep)
#' @export
sweep_k <- function(x, k = 2:8, method = expectile_clust, ...,
                    measures = c("silhouette", "stability"), n_fits = 10, fraction = 0.8,
                    seed = NULL, progress = interactive()) {
  if (length(k) == 0) refuse(k, "k", "at least one number")
  k <- as_wholes(k, "k", min = 1)
  if (length(measures) > 0) measures <- match.arg(measures, several.ok = TRUE)
  method <- match.fun(method)
  job <- job_of(method, x, k[1], ..., seed = seed)
  job_for <- function(k) job_of(method, x, k, ..., seed = job$seed)
  swept <- function(job, ks) {
    resample(
      job, progress, n_fits, fraction, function(args) .Call(C_sweep_k, args),
      ks = ks, silhouette = "silhouette" %in% measures, stability = "stability" %in% measures
    )
  }
  # A function around a method may give each k its own options.
  but_k <- function(job) replace(job$settings, "k", NULL)
  table <- if (is_own(method) || identical(but_k(job), but_k(job_for(k[length(k)])))) {
    swept(job, k)
  } else {
    do.call(rbind, lapply(k, function(k) swept(job_for(k), k)))
  }
  sweep <- stats::setNames(as.data.frame(replace(table, is.na(table), NA)), sweep_columns)
  sweep$k <- as.integer(k)
  if (!job$settings$mixture) sweep$criterion <- NULL
  sweep$structure <- if (!all(is.na(sweep$structure))) sweep$structure == 1
  structure(sweep, class = c("geomexp_sweep", "data.frame"), seed = job$seed)
}

sweep_columns <- c(
  "k", "objective", "silhouette", "stability", "index_radius", "criterion", "structure"
)

rule_titles <- c(
  criterion = "the lowest criterion", silhouette = "the highest mean silhouette",
  evidence = "the evidence: no more structure than in one population",
  stability = "the highest stability", elbow = "the elbow of the objective"
)

#' @rdname sweep_k
#' @export
suggested_k <- function(x) {
  if (!inherits(x, "geomexp_sweep")) refuse(x, "x", "a result of sweep_k()")
  if (nrow(x) == 0 || is.null(x[["k"]]) || anyNA(x$k)) {
    return(NA_integer_)
  }
  columns <- lapply(sweep_columns, function(name) as.double(x[[name]] %||% NA))
  tryCatch({
    k <- .Call(C_suggested_k, list(table = matrix_table(do.call(cbind, columns))))
    structure(k, rule = rule_titles[[attr(k, "rule")]])
  }, geomexp_error_unsupported = function(error) NA_integer_)
}

#' @export
print.geomexp_sweep <- function(x, ...) {
  NextMethod()
  k <- suggested_k(x)
  if (!is.na(k)) writeLines(paste0("Suggested k: ", k, ", by ", attr(k, "rule")))
  invisible(x)
}
