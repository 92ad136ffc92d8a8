# In the order of the GEOMEXP_METHOD_ codes.
method_titles <- c(
  kmeans = "K-means clustering",
  expectile = "Geometric expectile clustering",
  kernel_kmeans = "Kernel k-means clustering",
  kernel_expectile = "Kernel expectile clustering",
  mixture = "Expectile mixture"
)

has_kernel <- function(fit) startsWith(fit$method, "kernel")

has_indices <- function(fit) endsWith(fit$method, "expectile")

is_mixture <- function(fit) identical(fit$method, "mixture")

is_slim <- function(fit) isTRUE(fit[["slim"]])

count_rows <- function(fit) sum(fit$size, fit[["n_outliers"]])

is_updated <- function(fit) isTRUE(fit[["n_rows_seen"]] > count_rows(fit))

has_curves <- function(fit) !is.null(fit[["smoother"]])

allows_missing <- function(fit) isTRUE(fit[["allows_missing"]])

# Under the cosine metric, a row of zeros is an outlier too.
trims <- function(fit) is_fit(fit) && (!is.null(fit[["trim_threshold"]]) || has_blanks(fit))

has_blanks <- function(fit) isTRUE(fit[["spherical"]]) && isTRUE(fit[["n_outliers"]] > 0)

# The library's -1, counted from 1.
outlier_label <- 0L

without_outliers <- function(labels) replace(labels, labels == outlier_label, NA)

as_cluster <- function(labels, fit) {
  has_outliers <- trims(fit) || outlier_label %in% labels
  factor(unname(labels), c(if (has_outliers) outlier_label, seq_along(fit$size)))
}

as_count <- function(counts) if (all(counts <= .Machine$integer.max)) as.integer(counts) else counts

# One result of the library as an R value. `labels` names the positions along each kind of axis.
shape_result <- function(result, labels) {
  values <- switch(result$type, # the GEOMEXP_RESULT_ codes, from 1
    result$values,
    as_count(result$values),
    result$values != 0,
    as_count(result$values + 1)
  )
  axes <- strsplit(result$axes, "")[[1]]
  if (length(axes) > 1) {
    structure(aperm(array(values, rev(result$shape))), dimnames = unname(labels[axes]))
  } else if (length(axes) == 1 && axes != "k") {
    stats::setNames(values, labels[[axes]])
  } else {
    values
  }
}

# These results go by the names that stats::kmeans() gives them.
kmeans_names <- c(labels = "cluster", sizes = "size", n_iter = "iter")

# These only count what R can measure.
length_results <- c("n_rows", "n_clusters", "center_width", "n_landmarks", "n_radii")

# Every fit has these, if only as NULL, so that `$` never matches a longer name in their place.
fit_elements <- c(
  "cluster", "centers", "indices", "size", "iter", "objective", "converged", "index_radius",
  "radius_profile", "row_losses", "cluster_losses", "cluster_weights", "withinss", "tot.withinss",
  "kernel", "bandwidth", "landmark_rows", "approximation_error", "method", "seed", "data",
  "settings", "columns", "n_columns", "model", "recipe", "units", "smoother"
)

# Turns the C glue's description of a model into a fit. Each result appears under its own name.
new_fit <- function(model, kernel, table = NULL, all_rows = TRUE) {
  columns <- table$columns %||% model$columns
  clusters <- seq_len(model$results$n_clusters$values)
  results <- lapply(model$results, shape_result, list(n = table$rows, k = clusters, d = columns))
  renamed <- names(results) %in% names(kmeans_names)
  names(results)[renamed] <- kmeans_names[names(results)[renamed]]

  fit <- stats::setNames(vector("list", length(fit_elements)), fit_elements)
  kept <- setdiff(names(results), length_results)
  fit[kept] <- results[kept]
  fit[c("method", "kernel", "columns", "units")] <-
    list(names(method_titles)[fit$method], kernel, columns, table$units)
  fit[c("model", "smoother")] <- model[c("bytes", "smoother")]
  fit <- name_basis(mark_absent(fit), if (all_rows) table$rows)
  if (endsWith(fit$method, "kmeans")) fit <- add_sums_of_squares(fit)
  if (is_mixture(fit)) fit <- name_mixture_results(fit)
  fit <- add_types(fit, model, table)
  if (!is.null(model$candidates)) fit$candidates <- candidate_table(fit, model$candidates)
  structure(fit, class = c("geomexp_fit", if (fit$method == "kmeans") "kmeans"))
}

# The library gives 0 or an empty array where R has NULL.
mark_absent <- function(fit) {
  profile <- as.data.frame(fit$radius_profile)
  names(profile) <- c("radius", "objective", "criterion")
  fit["radius_profile"] <- list(if (nrow(profile) > 0) profile)
  if (fit$bandwidth == 0) fit["bandwidth"] <- list(NULL)
  if (length(fit$landmark_rows) == 0) fit[c("landmark_rows", "approximation_error")] <- list(NULL)
  fit
}

# The centres are in the columns of the data, or with a kernel are weights on rows.
name_basis <- function(fit, rows) {
  if (!is.null(fit$eigenvalues)) rows <- NULL
  basis <- if (has_kernel(fit)) rows[fit$landmark_rows %||% TRUE] else fit$columns
  for (name in c("centers", "indices")) {
    if (length(basis) == ncol(fit[[name]])) colnames(fit[[name]]) <- basis
  }
  fit
}

add_sums_of_squares <- function(fit) {
  fit$withinss <- fit$cluster_losses
  fit$tot.withinss <- fit$objective
  # After an update the centres are not the batch's means, so the sums of squares do not add up.
  if (!is.null(fit$total_loss) && !is_updated(fit)) {
    fit$totss <- fit$total_loss
    fit$betweenss <- fit$totss - fit$tot.withinss
  }
  # The code of stats::kmeans() for reaching iter.max.
  fit$ifault <- if (fit$converged) 0L else 2L
  fit
}

# The arguments of a C routine that rebuilds the model from its bytes.
model_args <- function(fit, ...) {
  kernel <- if (identical(fit$kernel$name, "function")) kernel_callback(fit$kernel)
  list(model = fit$model, kernel = kernel, ...)
}

# These are copies of what the model holds, so a change to them would not reach a prediction.
parameters <- c("centers", "indices", "shares", "scatters", "tail_degrees")

note_edits <- function(old, new) {
  is_edited <- function(name) !identical(as.vector(old[[name]]), as.vector(new[[name]]))
  attr(new, "edited") <- union(attr(old, "edited"), unlist(Filter(is_edited, as.list(parameters))))
  new
}

#' @export
`$<-.geomexp_fit` <- function(x, name, value) { # nolint: object_name_linter. It is a method.
  note_edits(x, NextMethod())
}

#' @export
`[[<-.geomexp_fit` <- function(x, ..., value) note_edits(x, NextMethod())

#' @export
`[<-.geomexp_fit` <- function(x, ..., value) note_edits(x, NextMethod())

check_unedited <- function(fit) {
  if (!is.null(attr(fit, "edited"))) {
    abort(
      "argument", "this fit's `", attr(fit, "edited")[1], "` were changed, but its model was not. ",
      "To use other centres, make one with model_from_centers()"
    )
  }
}

#' Exchange a model with other languages
#'
#' Writes and reads the library's own format. It holds the model, its column names and any
#' smoother, but no row names, data, formula or options. So a loaded model takes a long table of
#' curves in the columns `id`, `t` and `value`. To keep a fit for R, use [saveRDS()].
#'
#' @param fit A fit from [expectile_clust()] or its siblings.
#' @param file A path.
#' @param kernel For a model fitted with a [function_kernel()], that kernel, which the file cannot
#'   hold. Without it such a model loads but cannot predict.
#' @return `load_model()` returns a fit, and `save_model()` returns `file` invisibly.
#' @examples
#' file <- tempfile()
#' save_model(kmeans_clust(faithful, 2), file)
#' predict(load_model(file), c(3.6, 79))
#' unlink(file)
#' @export
save_model <- function(fit, file) {
  check_fit(fit)
  check_unedited(fit)
  named <- .Call(C_load_model, model_args(fit, columns = fit$columns))
  writeBin(named$bytes, as_string(file, "file"))
  invisible(file)
}

#' @rdname save_model
#' @export
load_model <- function(file, kernel = NULL) {
  if (!utils::file_test("-f", as_string(file, "file"))) refuse(file, "file", "an existing file")
  if (!is.null(kernel)) {
    kernel <- as_kernel(kernel)
    if (kernel$name != "function") abort("argument", "`kernel` is only for a function kernel")
  }
  saved <- list(model = readBin(file, "raw", file.size(file)), kernel = kernel)
  new_fit(.Call(C_load_model, model_args(saved)), kernel)
}
