# In the order of the GEOMEXP_METHOD_ codes.
method_titles <- c(
  kmeans = "K-means clustering",
  expectile = "Geometric expectile clustering",
  kernel_kmeans = "Kernel k-means clustering",
  kernel_expectile = "Kernel expectile clustering"
)

has_kernel <- function(fit) startsWith(fit$method, "kernel")

has_indices <- function(fit) endsWith(fit$method, "expectile")

as_count <- function(counts) if (all(counts <= .Machine$integer.max)) as.integer(counts) else counts

# Turns the C glue's description of a model into a fit. Absent values stay in the list as NULL,
# so that `$` never matches a longer name in their place.
new_fit <- function(model, kernel, table = NULL, all_rows = TRUE) {
  model$method <- names(method_titles)[model$method]
  landmarks <- if (length(model$landmark_rows) > 0) as_count(model$landmark_rows + 1)
  basis <- if (!has_kernel(model)) {
    table$columns
  } else if (all_rows) {
    table$rows[landmarks %||% TRUE]
  }
  labelled <- function(values) structure(values, dimnames = list(seq_along(model$size), basis))
  profile <- stats::setNames(
    as.data.frame(model$radius_profile), c("radius", "objective", "criterion")
  )

  fit <- list(
    cluster = stats::setNames(model$cluster, table$rows),
    centers = labelled(model$centers),
    indices = labelled(model$indices),
    size = as_count(model$size),
    iter = as_count(model$iter),
    objective = model$objective,
    converged = model$converged != 0,
    index_radius = model$index_radius,
    radius_profile = if (nrow(profile) > 0) profile,
    row_losses = stats::setNames(model$row_losses, table$rows),
    cluster_losses = model$cluster_losses,
    cluster_weights = model$cluster_weights,
    withinss = if (!has_indices(model)) model$cluster_losses,
    tot.withinss = if (!has_indices(model)) model$objective,
    kernel = kernel,
    bandwidth = if (model$bandwidth > 0) model$bandwidth,
    landmark_rows = landmarks,
    approximation_error = if (!is.null(landmarks)) model$approximation_error,
    method = model$method,
    seed = NULL,
    data = NULL,
    settings = NULL,
    columns = table$columns,
    n_columns = as_count(model$n_columns),
    model = model$model
  )
  structure(fit, class = "geomexp_fit")
}

# The arguments of a C routine that rebuilds the model from its bytes.
model_args <- function(fit, ...) {
  kernel <- if (identical(fit$kernel$name, "function")) kernel_callback(fit$kernel)
  list(model = fit$model, kernel = kernel, ...)
}

#' Exchange a model with C and Julia
#'
#' Writes and reads the library's own format. It holds the model alone: no row or column names,
#' data or options. To keep a fit for R, use [saveRDS()].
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
  writeBin(fit$model, as_string(file, "file"))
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
