#' Cluster with k-means, geometric expectiles, or a kernel form of either
#'
#' Geometric expectile clustering is k-means with a loss that leans. Each cluster has a centre
#' \eqn{c} and an index \eqn{u} of norm `index_radius`. Rows that lie from \eqn{c} toward \eqn{-u}
#' are cheap (see [expectile_loss()]), so a cluster can own a long one-sided tail that k-means
#' would hand to its neighbour. The kernel forms do the same in a kernel's feature space.
#'
#' Ctrl-C stops a fit. One that reaches `max_iter` returns with a warning of class
#' `geomexp_not_converged`.
#'
#' @param x A data frame, or a numeric or logical matrix or vector, with one point or curve in each
#'   row; a sparse matrix of Matrix; a formula such as `~ a + log(b)`; or what [smooth_curves()]
#'   or [series_features()] returns.
#'   With [precomputed_kernel()], the square matrix of kernel values.
#'   A raw matrix holds numbers from 0 to 255, and is copied as bytes.
#' @param k The number of clusters, or a matrix of centres to start from.
#' @param kernel A [kernel][kernels], one of kernlab's, or a function to pass to
#'   [function_kernel()]. Leave it out if `x` is a `kernelMatrix` from kernlab.
#' @param index_radius How far the loss leans, from 0 (k-means) up to but not including 1.
#'   `"auto"` chooses it by likelihood, and `"skewness"` by the original study's rule.
#' @param ... Options by name: see below.
#' @param weights A weight of 0 or more for each row.
#' @param init_rows The numbers of `k` rows to start from.
#' @param index_function In place of the best response, a
#'   `function(x, cluster, centers, indices, radius)` that returns the new indices: a matrix shaped
#'   like `centers`, each row of norm below 1.
#' @param index_initial A function like `index_function`, for the first indices. Without it they
#'   start at 0.
#' @param tie_function In place of `tie_break`, a `function(losses)` that gets each row's loss in
#'   each cluster, and returns each row's cluster. Predictions do not use it.
#' @param empty_cluster_function In place of `empty_cluster`, a
#'   `function(x, cluster, centers, indices)` that returns `list(centers = , indices = )`. It is
#'   called for as long as a cluster has no row.
#' @param seed A whole number. By default it is drawn from R's generator, so that [set.seed()]
#'   makes a fit repeatable. The number of threads never changes the result.
#' @param progress `TRUE` shows a bar once the work has lasted a second. A function is called
#'   with the fraction done, and can stop the work by raising an error.
#' @param ranks To fit across processes, `list(rank, size, sum)` by name: see below.
#' @param keep_data Whether the fit refers to `x`, so that [plot()][plot.geomexp_fit] and the
#'   [measures][silhouette_widths] can find it. This copies nothing, but [saveRDS()] then writes
#'   the data too.
#' @param data With a formula, the data frame that holds its variables. `weights`, such as `w` or
#'   `1 / sd^p`, is then found as by [lm()]. [predict()][predict.geomexp_fit] applies the formula to
#'   new data, with what terms such as `scale(a)` learned here, and with the same units of time and
#'   levels of factors.
#' @param id The name of a column that is not clustered, but names the rows.
#'
#' @section Tables as they come:
#' These options are learned by the fit, kept in it, and applied by
#' [predict()][predict.geomexp_fit]. Centres go in and come out in the units of `x`.
#'
#' | Name | Meaning | Default |
#' | --- | --- | --- |
#' | `scale` | `TRUE` or `"standard"`; `"robust"`; or `"power"`, which also evens out skew | none |
#' | `metric` | With `"cosine"`, only a row's direction counts: see below | `"euclidean"` |
#' | `missing` | With `"allow"`, a row counts by the cells that it has | `"error"` |
#' | `column_types` | Overrules what columns hold, as in `c(zip = "unordered")` | their class |
#' | `trim` | The share of the weight, below 0.5, to leave out as outliers, with label 0 | 0 |
#' | `n_components` | Cluster on this many principal components, taken after `scale` | 0, all |
#'
#' @section Counts and directions:
#' A sparse matrix is never made dense. A `dgRMatrix` is read in place, and any other is turned into
#' rows once for each call. A mixture or a kernel needs `n_components`, and of the scales only
#' `"tfidf"` keeps the zeros. That weighs each column by its `idf` and brings each row to length 1;
#' centres are then in those units.
#'
#' With `metric = "cosine"`, centres have length 1 and a squared distance is `2 * (1 - cos)`. A row
#' of zeros has no direction: it moves no centre and gets the label 0. A mixture or a kernel just
#' sees the rows at length 1.
#'
#' @section Columns with a class:
#' Factors and text are `"unordered"`, `"ordered"` or `"binary"`, and logicals are `"binary"`.
#' Numbers are `"continuous"` or a `"count"`. Dates, times and durations are numbers in one unit.
#' New data are matched by the names of their levels: see [unseen_levels()]. A column that differs
#' in nearly every row is refused: give it as `id`, or leave it out.
#'
#' A mixture gives each level a probability. The other methods standardise the numbers and times of
#' such a frame, unless `scale` is set. Two unordered levels are then as far apart as two average
#' rows in one number, and ordered ones are their standardised positions.
#'
#' `integer64`, labelled and `units` columns and time series are read by their values, whether or
#' not their package is loaded. A missing-value code counts as `NA`, and new data
#' must be in the same units. Other classes with no [as.double()] method are refused by name.
#'
#' @section Coming from kmeans:
#' As for [stats::kmeans()], `centers` stands for `k`, `nstart` for `n_init` (ignored if the centres
#' are given) and `iter.max` for `max_iter`. Giving both spellings is an error.
#' `algorithm = "Lloyd"` or `"Forgy"` means `n_refine = 0`, and `"Hartigan-Wong"` leaves the default
#' search on. From given centres the default is Lloyd's steps alone, and `n_refine` adds the search.
#' A fit from `kmeans_clust()` is also of class `kmeans`.
#'
#' @section Options:
#' An unknown option is an error, and so is one that the method or the solver would ignore. `NULL`
#' leaves the default. Matrices are matched to the columns of `x` by name where both have names.
#'
#' | Name | Meaning | Default |
#' | --- | --- | --- |
#' | `solver` | `"converged"`, or `"published"` to follow the original steps | `"converged"` |
#' | `index_radius_rule` | `"fixed"`, or a rule as in `index_radius` | `"fixed"` |
#' | `index_directions` | One fixed direction, or a row for each cluster | best response |
#' | `geometry_weights` | A weight for each column, as from [quadrature_weights()] | Euclidean |
#' | `geometry_gram` | The Gram matrix of a basis, where `x` holds coefficients | Euclidean |
#' | `init` | `"kmeans++"` or `"random"` | `"kmeans++"` |
#' | `init_centers` | A row for each cluster to start from | none |
#' | `init_indices` | Beside `init_centers`, the indices to start from | none |
#' | `effort` | How long the search goes on: `"quick"`, `"normal"` or `"thorough"` | `"normal"` |
#' | `sampling` | `"auto"` searches on samples of many rows; `"none"` always on all | `"auto"` |
#' | `n_init` | Restarts | 10; 1 from a given start |
#' | `n_refine` | Moves of local search after the restarts | on; 0 from a given start |
#' | `max_iter` | The most iterations in one run | 500 |
#' | `tol`, `rtol` | Stop at a fall of at most `tol + rtol * objective` | 0, 1e-8 (more if large) |
#' | `center_lr`, `center_steps` | Size and number of steps, under `"published"` | 0.1, 50 |
#' | `tie_break` | `"lowest"` or `"random"` | `"lowest"` |
#' | `empty_cluster` | Move an empty cluster to a `"random"` or the `"farthest"` row | `"random"` |
#' | `n_threads` | Threads to use | 0, all |
#' | `n_landmarks` | Approximate the kernel from this many rows | 0, exact |
#' | `max_memory` | Bytes of working memory | from the machine |
#'
#' Under `"published"` the defaults are `init = "random"` (but not with a kernel), `n_refine = 0`,
#' `max_iter = 100`, `tol = 1e-7` and `rtol = 0`.
#'
#' @section Across processes:
#' Each of `size` R processes calls the same function on its own share of the rows, with its own
#' `rank`, counted from 0 as in MPI. `sum` takes a numeric vector and returns its element-wise sum
#' over all the processes, the same on each. All get the same model, with `cluster` and
#' `row_losses` for their own rows. Rank 0 draws the seed, `init_rows` counts through the ranks in
#' order, and bad input on one rank is an error on all. Kernel methods need `n_landmarks`, except
#' with [neighbors_kernel()].
#'
#' @return A list of class `geomexp_fit`, which survives [saveRDS()]:
#' * `cluster`, `centers`, `size`, `iter`: as from [stats::kmeans()]. With a kernel, `centers` has
#'   no coordinates: it holds weights on the rows of `x`, or on the landmarks.
#' * `indices`: the index of each cluster, shaped like `centers`; 0 for the k-means methods.
#' * `objective`: for the k-means methods the weighted sum of squared distances, and for the
#'   expectile methods the weighted mean loss.
#' * `converged`: `FALSE` if `max_iter` was reached, or a quick search stopped first.
#' * `index_radius`: as given or chosen. When chosen, `radius_profile` is a data frame of each
#'   `radius` tried, its `objective`, and the rule's `criterion`.
#' * `row_losses`, `cluster_losses`, `cluster_weights`: the loss of each row, and the weighted sum
#'   of losses and the total weight of each cluster.
#' * `withinss`, `tot.withinss`, `totss`, `betweenss`, `ifault`: for the k-means methods, as from
#'   [stats::kmeans()], but weighted.
#' * `kernel`, and `bandwidth`: the `gamma` or `lengthscale` used.
#' * `landmark_rows`, `approximation_error`: with `n_landmarks`, the rows kept and the share of the
#'   kernel's trace left out.
#' * `cluster_means`, `cluster_sds`: each cluster's weighted means and standard deviations, in the
#'   units of `x`. The divisor is the cluster's weight.
#' * `column_types`. With factors, text or times, `prototypes` has the centres as a data frame, with
#'   each cluster's commonest levels; in `centers`, levels are codes from 0 and times are seconds.
#'   `level_shares` has a matrix for each column with levels: their shares in each cluster.
#' * With `scale`: `scale_centers`, `scale_spreads`, and for `"power"` `scale_powers`. Without it,
#'   `dominant_column` and `dominant_share` where one column holds nearly all the variance.
#' * With `trim`: `n_outliers`, and the loss `trim_threshold` above which a row is one. Sizes and
#'   sums leave them out.
#' * With `n_components`: the loadings `components`, one to a row, their `variance_shares`, and the
#'   sum `variance_kept`.
#' * What [kernels] and [update_model()] add.
#' * `method`, `seed`, `data`.
#'
#' Other elements are internal.
#' @seealso [predict.geomexp_fit()], [plot.geomexp_fit()], [sweep_k()], [silhouette_widths()],
#'   [fill_missing()], [mixture_clust()]
#' @examples
#' set.seed(1)
#' fit <- expectile_clust(iris[1:4], 3, index_radius = "auto")
#' fit
#' table(fit$cluster, iris$Species)
#'
#' kmeans_clust(faithful, 2, n_init = 3)$centers
#' kernel_kmeans_clust(scale(faithful), 2, rbf_kernel("median"))
#'
#' kmeans_clust(airquality[1:4], 3, scale = TRUE, missing = "allow", trim = 0.02)
#'
#' # A strategy of your own: every cluster may have a tail to the right.
#' tail_right <- function(x, cluster, centers, indices, radius) {
#'   cbind(rep(-radius, nrow(centers)), 0)
#' }
#' expectile_clust(scale(faithful), 2, index_function = tail_right)$indices
#' @export
expectile_clust <- function(x, k, index_radius = 0.5, ..., weights = NULL, init_rows = NULL,
                            index_function = NULL, index_initial = NULL, tie_function = NULL,
                            empty_cluster_function = NULL, seed = NULL, progress = interactive(),
                            ranks = NULL, keep_data = TRUE, data = NULL, id = NULL) {
  fit_clusters(x, data, id, seed, progress, ranks, keep_data, list(
    k = if (!missing(k)) k, expectile = TRUE, init_rows = init_rows,
    weights = find_weights(substitute(weights), weights, parent.frame(), data, x),
    options = c(if (!missing(index_radius)) radius_option(index_radius), list(...)),
    index_function = index_function, index_initial = index_initial, tie_function = tie_function,
    empty_cluster_function = empty_cluster_function
  ))
}

#' @rdname expectile_clust
#' @export
kmeans_clust <- function(x, k, ..., weights = NULL, init_rows = NULL, tie_function = NULL,
                         empty_cluster_function = NULL, seed = NULL, progress = interactive(),
                         ranks = NULL, keep_data = TRUE, data = NULL, id = NULL) {
  fit_clusters(x, data, id, seed, progress, ranks, keep_data, list(
    k = if (!missing(k)) k, expectile = FALSE, init_rows = init_rows,
    weights = find_weights(substitute(weights), weights, parent.frame(), data, x),
    options = list(...), tie_function = tie_function,
    empty_cluster_function = empty_cluster_function
  ))
}

#' @rdname expectile_clust
#' @export
kernel_kmeans_clust <- function(x, k, kernel, ..., weights = NULL, init_rows = NULL, seed = NULL,
                                progress = interactive(), ranks = NULL, keep_data = TRUE,
                                data = NULL, id = NULL) {
  fit_clusters(x, data, id, seed, progress, ranks, keep_data, list(
    k = if (!missing(k)) k, expectile = FALSE, init_rows = init_rows,
    kernel = as_kernel(if (missing(kernel)) implied_kernel(x) else kernel),
    weights = find_weights(substitute(weights), weights, parent.frame(), data, x),
    options = list(...)
  ))
}

#' @rdname expectile_clust
#' @export
kernel_expectile_clust <- function(x, k, kernel, index_radius = 0.5, ..., weights = NULL,
                                   init_rows = NULL, seed = NULL, progress = interactive(),
                                   ranks = NULL, keep_data = TRUE, data = NULL, id = NULL) {
  fit_clusters(x, data, id, seed, progress, ranks, keep_data, list(
    k = if (!missing(k)) k, expectile = TRUE, init_rows = init_rows,
    kernel = as_kernel(if (missing(kernel)) implied_kernel(x) else kernel),
    weights = find_weights(substitute(weights), weights, parent.frame(), data, x),
    options = c(if (!missing(index_radius)) radius_option(index_radius), list(...))
  ))
}

fit_clusters <- function(x, data, id, seed, progress, ranks, keep_data, request) {
  # Arguments are first evaluated in here, where a failure can still reach the other ranks.
  prepare <- function() {
    if (!identical(progress, only_prepare)) check_progress(progress)
    # Any other value is the library's to refuse.
    usual <- if (isTRUE(request$mixture)) "allow" else "error"
    holes <- !identical(request$options[["missing"]] %||% usual, "error")
    input <- read_input(x, data, id, holes, request$options[["column_types"]])
    request$options[["column_types"]] <- NULL
    list(
      table = input$table, recipe = input$recipe,
      settings = as_settings(request, input$table, input$smoother),
      seed = if (!is.null(seed)) as_whole(seed, "seed", kind = "option"),
      data = if (as_flag(keep_data, "keep_data")) data %||% x
    )
  }
  if (is.null(ranks)) {
    job <- prepare()
    job$seed <- job$seed %||% draw_seed()
  } else {
    ranks <- as_ranks(ranks)
    job <- prepare_together(ranks, prepare)
  }
  job$ranks <- ranks
  if (identical(progress, only_prepare)) {
    return(structure(job, class = "geomexp_job"))
  }

  model <- run_job(job, progress, function(args) .Call(C_fit, args))
  # Across ranks, landmarks are numbered among rows whose names this process has not seen.
  fit <- new_fit(model, job$settings$kernel, job$table, all_rows = is.null(ranks))
  kept <- c("seed", "data", "settings", "recipe")
  fit[kept] <- job[kept]
  # A quick search among many clusters is meant to stop early.
  options <- job$settings$options
  is_quick <- identical(options$effort$value, "quick") && is.null(options$max_iter)
  if (!fit$converged && !is_quick) {
    warning(warningCondition(
      paste("did not converge in", counted(fit$iter, "iteration"), "(raise `max_iter`)"),
      class = "geomexp_not_converged"
    ))
  }
  fit
}

# As `progress`, it has a fitting function return what it read of its arguments, and not fit.
only_prepare <- structure(list(), class = "geomexp_only_prepare")

job_of <- function(method, ...) {
  job <- method(..., progress = only_prepare)
  if (!inherits(job, "geomexp_job")) {
    abort("argument", "`method` must be expectile_clust() or one of its siblings")
  }
  job
}

# `routine` gets the arguments of a clusterer and its data, with those in `...`.
run_job <- function(job, progress, routine, ...) {
  with_progress(progress, function(report) {
    args <- clusterer_args(job$settings, job$seed, job$table, ranks = job$ranks, progress = report)
    routine(c(args, list(...)))
  })
}
