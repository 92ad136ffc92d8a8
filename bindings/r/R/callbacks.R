# Wrappers around the user's functions. The C glue relies on them for the type and shape of results.

as_result_matrix <- function(value, n, d, what, advice = "") {
  if (is.data.frame(value)) value <- as.matrix(plain_frame(value))
  value <- without_class(value)
  fits <- if (is.matrix(value)) {
    all(dim(value) == c(n, d))
  } else {
    length(value) == n * d && min(n, d) == 1
  }
  if (!is_plain(value) || !fits) {
    abort(
      "callback", what, " must return a numeric ", n, " x ", d, " matrix, not ", describe(value),
      advice
    )
  }
  storage.mode(value) <- "double"
  value
}

kernel_callback <- function(kernel) {
  if (!identical(kernel$name, "function")) {
    return(kernel)
  }
  fun <- if (kernel$pairwise) over_pairs(kernel$fun) else kernel$fun
  kernel$block <- function(x, y) {
    as_result_matrix(
      fun(x, y), nrow(x), nrow(y), "the kernel function",
      ". For a function of two single rows, use function_kernel(fun, pairwise = TRUE)"
    )
  }
  kernel
}

over_pairs <- function(fun) {
  one_value <- function(a, b) {
    value <- without_class(fun(a, b))
    if (!is_plain(value) || length(value) != 1) {
      abort("callback", "a pairwise kernel function must return one number, not ", describe(value))
    }
    as.double(value)
  }
  function(x, y) {
    rows <- lapply(seq_len(nrow(x)), function(i) x[i, ])
    vapply(seq_len(nrow(y)), function(j) vapply(rows, one_value, 0, b = y[j, ]), double(nrow(x)))
  }
}

# A value for each cluster and column, matched by name if it has the same names.
as_cluster_rows <- function(value, like, what) {
  value <- as_result_matrix(value, nrow(like), ncol(like), what)
  columns <- colnames(like)
  if (!anyDuplicated(columns) && !is.null(columns) && setequal(colnames(value), columns)) {
    value <- value[, match(columns, colnames(value)), drop = FALSE]
  }
  value
}

index_callback <- function(fun, what, columns) {
  function(x, cluster, centers, indices, radius) {
    colnames(x) <- colnames(centers) <- colnames(indices) <- columns
    as_cluster_rows(fun(x, cluster, centers, indices, radius), centers, what)
  }
}

tie_callback <- function(fun, what, columns) {
  function(losses) {
    labels <- fun(losses)
    fits <- is.numeric(labels) && length(labels) == nrow(losses)
    if (!fits || !all(labels %in% seq_len(ncol(losses)))) {
      abort(
        "callback", what, " must return ", nrow(losses), " whole numbers from 1 to ", ncol(losses),
        ", not ", describe(labels)
      )
    }
    as.integer(labels) - 1L
  }
}

empty_cluster_callback <- function(fun, what, columns) {
  function(x, cluster, centers, indices) {
    colnames(x) <- colnames(centers) <- colnames(indices) <- columns
    moved <- fun(x, cluster, centers, indices)
    if (!is.list(moved) || !setequal(names(moved), c("centers", "indices"))) {
      abort("callback", what, " must return list(centers, indices) by name, not ", describe(moved))
    }
    lapply(moved[c("centers", "indices")], as_cluster_rows, centers, what)
  }
}

# The arguments that take a rule of the user's, each with its wrapper.
rule_wrappers <- list(
  index_function = index_callback, index_initial = index_callback, tie_function = tie_callback,
  empty_cluster_function = empty_cluster_callback
)

rules_in <- function(settings) {
  Filter(Negate(is.null), settings[intersect(names(rule_wrappers), names(settings))])
}
