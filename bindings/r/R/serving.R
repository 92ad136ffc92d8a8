#' Serve a model, and keep it current
#'
#' * `update_model()` gives a model that has also seen a batch of rows, in memory that does not grow
#'   with the rows seen. Clusters keep their numbers, and what `scale`, `n_components` or a kernel
#'   learned stays fixed.
#' * `slim_model()` drops the data and the results for single rows. It predicts the same, and its
#'   size does not depend on the rows, unless an exact kernel needs them.
#' * `model_from_centers()` makes a slim model with no fit, such as from another tool's centres.
#'
#' @param fit A fit from [expectile_clust()] or its siblings, or a model from this page.
#' @param newdata The batch, as for [predict()][predict.geomexp_fit].
#' @param weights A weight for each row of the batch; or for each centre, the weight that it stands
#'   for in later updates.
#' @param forgetting A factor in (0, 1] by which this update, and each later one, first multiplies
#'   all earlier weight. By default the model's own, which starts at 1.
#' @param centers A matrix or data frame with a centre in each row.
#' @param indices Their indices, each of norm below 1; or `NULL` for k-means.
#' @inheritParams predict.geomexp_fit
#' @inheritParams expectile_clust
#' @return A fit. After an update its `cluster`, `size`, `objective` and losses describe the batch,
#'   `n_rows_seen` counts all rows so far, and `seen_weights` is what each cluster stands for.
#' @seealso [predict_top()], [save_model()]
#' @examples
#' batches <- split(quakes[1:2], rep(1:4, 250))
#' model <- kmeans_clust(batches[[1]], 3, seed = 1)
#' for (batch in batches[-1]) model <- update_model(model, batch)
#' slim_model(model)
#'
#' predict(model_from_centers(kmeans(faithful, 2)$centers), c(3.6, 79))
#' @export
update_model <- function(fit, newdata, weights = NULL, forgetting = NULL, grid = NULL,
                         n_threads = 0, progress = interactive()) {
  check_fit(fit)
  if (is.null(newdata)) refuse(newdata, "newdata", "a batch of rows")
  batch <- new_rows(fit, newdata, grid = grid, n_threads = n_threads)
  weights <- find_weights(substitute(weights), weights, parent.frame(), newdata)
  weighting <- attr(weights, "weighting")
  if (!is.null(weights)) weights <- as_row_values(weights, "weights", batch$x)
  if (!is.null(forgetting)) forgetting <- as_number(forgetting, "forgetting")
  args <- model_args(fit, weights = weights, forgetting = forgetting, columns = fit$columns)
  model <- with_progress(progress, function(report) {
    .Call(C_update_model, c(args, batch, list(progress = report)))
  })
  updated <- successor(fit, model, batch$x$rows, weights, weighting)
  if (!is.null(fit$data) && is.null(grid)) updated$data <- newdata
  updated
}

#' @rdname update_model
#' @export
slim_model <- function(fit) {
  check_fit(fit)
  check_unedited(fit)
  successor(fit, .Call(C_slim_model, model_args(fit, columns = fit$columns)))
}

#' @rdname update_model
#' @export
model_from_centers <- function(centers, indices = NULL, weights = NULL) {
  centers <- as_table(centers, "centers")
  if (!is.null(indices)) {
    indices <- as_table(indices, "indices", centers)
    if (indices$n != centers$n) {
      abort("shape", "`indices` has ", indices$n, " rows, but there are ", centers$n, " centres")
    }
  }
  if (!is.null(weights)) weights <- as_row_values(weights, "weights", centers)
  args <- list(x = centers, indices = indices, weights = weights, columns = centers$columns)
  new_fit(.Call(C_model_from_centers, args), NULL, centers[c("columns", "units")])
}

# A fit for a model made from that of `fit`. It keeps what does not belong to the old rows.
successor <- function(fit, model, rows = NULL, weights = NULL, weighting = NULL) {
  table <- list(rows = rows, columns = fit$columns, units = fit$units, types = fit[["types"]])
  next_fit <- new_fit(model, fit$kernel, table, all_rows = FALSE)
  settings <- fit$settings
  if (!is.null(settings)) {
    settings[c("weights", "weighting", "init_rows")] <- list(weights, weighting, NULL)
  }
  next_fit[c("seed", "settings", "recipe")] <- list(fit$seed, settings, fit$recipe)
  next_fit
}
