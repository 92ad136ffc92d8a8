# The arguments of stats::kmeans(), as ours.

kmeans_spellings <- c(nstart = "n_init", iter.max = "max_iter")

translate_kmeans_arguments <- function(request, table) {
  options <- Filter(Negate(is.null), request$options)
  given <- names(options)
  if (anyDuplicated(given[nzchar(given)])) {
    return(request)
  }
  for (theirs in intersect(names(kmeans_spellings), given)) {
    ours <- kmeans_spellings[[theirs]]
    if (ours %in% given) refuse_both(theirs, ours)
    options[[theirs]] <- as_whole(options[[theirs]], theirs, min = 1, kind = "option")
    names(options)[names(options) == theirs] <- ours
  }

  k <- request$k
  if ("centers" %in% given) {
    if (!is.null(k)) refuse_both("centers", "k")
    k <- options[["centers"]]
    if (is.null(dim(k)) && length(k) > 1) k <- cbind(without_class(k))
  }
  if (is.data.frame(k) || (length(dim(k)) == 2 && length(k) > 1)) {
    if ("init_centers" %in% given) refuse_both("centers", "init_centers")
    options$init_centers <- table_matrix(as_table(k, "centers", table))
    if ("nstart" %in% given) options$n_init <- NULL
    k <- nrow(k)
  }
  options[["centers"]] <- NULL
  request[c("k", "options")] <- list(k, apply_algorithm(options))
  request
}

apply_algorithm <- function(options) {
  algorithm <- options[["algorithm"]]
  if (is.null(algorithm)) {
    return(options)
  }
  if (!is_string(algorithm) || !algorithm %in% c("Hartigan-Wong", "Lloyd", "Forgy")) {
    refuse(algorithm, "algorithm", "\"Hartigan-Wong\", \"Lloyd\" or \"Forgy\"", "option")
  }
  if (algorithm != "Hartigan-Wong") {
    if ("n_refine" %in% names(options)) refuse_both("algorithm", "n_refine")
    options$n_refine <- 0
  }
  options[["algorithm"]] <- NULL
  options
}

refuse_both <- function(theirs, ours) {
  abort("option", "`", theirs, "` and `", ours, "` set the same thing: give only one")
}
