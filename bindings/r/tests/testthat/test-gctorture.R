# A copy of the package's functions in which only the calls into C, with their callbacks, run under
# gctorture. Torturing the R code around them as well would take minutes.
tortured_package <- function() {
  original <- asNamespace("geomexp")
  package <- list2env(mget(c(ls(original), ".onUnload"), original), parent = original)
  for (name in names(package)) {
    if (is.function(package[[name]])) {
      package[[name]] <- as.function(as.list(package[[name]]), envir = package)
    }
  }
  package$routines_called <- character()
  package$.Call <- function(routine, args) { # nolint: object_name_linter. It masks base R's.
    package$routines_called <- union(package$routines_called, routine$name)
    force(args)
    on.exit(gctorture(FALSE))
    gctorture(TRUE)
    .Call(routine, args)
  }
  package
}

test_that("every routine and callback holds under gctorture", {
  exercise <- quote({
    file <- tempfile()
    x <- data.frame(a = c(0L, 0L, 6L, 6L), b = c(0, 1, 0, 1))
    fit <- expectile_clust(
      x, 2, init_rows = c(1, 3), geometry_weights = 1:2, tie_break = "lowest", tol = 1, seed = 1,
      index_function = function(x, cluster, centers, indices, radius) indices,
      index_initial = function(x, cluster, centers, indices, radius) indices + 0.1
    )
    own <- kernel_kmeans_clust(
      x, 2, tcrossprod, init_rows = c(1, 3), n_landmarks = 2, seed = 1,
      ranks = list(rank = 0, size = 1, sum = identity)
    )
    ruled <- kmeans_clust(
      x, 2, init_rows = c(3, 3), seed = 1,
      tie_function = function(losses) 1 + (losses[, 2] < losses[, 1]),
      empty_cluster_function = function(x, cluster, centers, indices) {
        list(centers = x[c(3, 1), ], indices = indices)
      }
    )
    big <- structure(5e-324, class = "integer64")
    fit_wide <- kmeans_clust(diag(3), 1, seed = 1)
    mixture <- mixture_clust(c(0, 1, 3), 1, seed = 1)
    holed <- kmeans_clust(cbind(c(1L, NA), 1:2), 1, missing = "allow", seed = 1)
    curves <- smooth_curves(rbind(1:4, c(2, 3, 1, 0)))
    features <- series_features(rbind(sin(1:12), cos(3 * 1:12), 1:12), n_filters = 4)
    served <- model_from_centers(x[c(1, 3), ], 0 * x[1:2, ], 1:2)
    list(
      predict(mixture, 2, "prob"), predict(mixture, 2, "density"), simulate(mixture, 2, 1),
      unseen_levels(kmeans_clust(data.frame(a = c("x", "y")), 1, seed = 1), data.frame(a = "z")),
      describe_clusters(fit), evidence(mixture),
      typical_series(kmeans_clust(features, 1, seed = 1)),
      fill_missing(holed), predict_top(fit, x), slim_model(fit)$model, .onUnload(),
      update_model(served, x, forgetting = 0.5)$model, evaluate_curves(curves, 2),
      predict(kmeans_clust(curves, 1, seed = 1), data.frame(id = 1, t = 2, value = 3)),
      fit$model, fit$centers, own$model, predict(fit, x[2:1]), predict(own, x, "losses"),
      load_model(save_model(fit, file)), kernel_matrix(tcrossprod, x, x),
      expectile_loss(x, 1:2, c(0, 0)), quadrature_weights(1:3), median_distance(x),
      silhouette_widths(fit), davies_bouldin(fit), tail_ratios(fit), model_score(ruled),
      stability(c(0, 1, 2, 7, 8, 9), 2, kmeans_clust, n_init = 1, n_fits = 2, seed = 1),
      suggested_k(sweep_k(x, 2:3, kmeans_clust, n_init = 1, measures = "silhouette", seed = 1)),
      adjusted_rand_index(1:3, c(1, 1, 2)), normalized_mutual_information(1:3, c(1, 1, 2)),
      variation_of_information(1:3, c(1, 1, 2)), misclassification(1:3, c(1, 1, 2)), geomexp_info(),
      fit_heading(kmeans_clust(x, 1, seed = 1), 3), fit_heading(mixture, 3),
      as_keys(big), without_class(big), view_of(fit_wide, diag(3))$axes,
      tryCatch(kmeans_clust(x, 5), error = conditionMessage),
      tryCatch(kmeans_clust(x, 2, progress = function(done) stop("mine")), error = conditionMessage)
    )
  })
  # Each collection walks all that is loaded, so a bare process is several times as quick.
  tortured <- in_new_process({
    compiler::enableJIT(0) # or the callbacks would be compiled under torture
    package <- eval(input$make_package)
    list(value = eval(input$exercise, list(), package), called = package$routines_called)
  }, list(make_package = body(tortured_package), exercise = exercise))
  expect_identical(tortured$value, eval(exercise))
  expect_setequal(tortured$called, names(getDLLRegisteredRoutines("geomexp")$.Call))
})
