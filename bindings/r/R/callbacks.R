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

index_callback <- function(fun, what, columns) {
  if (is.null(fun)) {
    return(NULL)
  }
  function(x, cluster, centers, indices, radius) {
    colnames(x) <- colnames(centers) <- colnames(indices) <- columns
    value <- fun(x, cluster, centers, indices, radius)
    value <- as_result_matrix(value, nrow(centers), ncol(x), paste0("`", what, "`"))
    if (!anyDuplicated(columns) && !is.null(columns) && setequal(colnames(value), columns)) {
      value <- value[, match(columns, colnames(value)), drop = FALSE]
    }
    value
  }
}
