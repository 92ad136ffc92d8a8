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
  request$options <- apply_algorithm(options)
  translate_centers(request, table, has_nstart = "nstart" %in% given)
}

translate_centers <- function(request, table, has_nstart) {
  options <- request$options
  k <- as_k_or_centers(request, table)
  if (is.data.frame(k) || (length(dim(k)) == 2 && length(k) > 1)) {
    if ("init_centers" %in% names(options)) refuse_both("centers", "init_centers")
    options$init_centers <- as_start(k, "centers", table)
    if (has_nstart) options$n_init <- NULL
    k <- nrow(k)
  }
  options[["centers"]] <- NULL
  request[c("k", "options")] <- list(k, options)
  request
}

as_start <- function(centers, what, table) {
  in_codes_of(as_table(centers, what, table, typed = TRUE), table)
}

as_k_or_centers <- function(request, table) {
  centers <- request$options[["centers"]]
  if (!is.null(centers) && !is.null(request$k)) refuse_both("centers", "k")
  k <- centers %||% request$k
  if (!is.null(dim(k)) || length(k) < 2) {
    return(k)
  }
  if (!is.null(centers) || are_centers_on_line(k, request, table)) cbind(without_class(k)) else k
}

# As in kmeans(x, c(50, 80)). A run such as 2:5 more likely means a range of k, so it is not taken.
are_centers_on_line <- function(k, request, table) {
  table$n_columns == 1 && !isTRUE(request$mixture) && is_plain(k) && !isTRUE(all(diff(k) == 1))
}

apply_algorithm <- function(options) {
  algorithm <- options[["algorithm"]]
  if (is.null(algorithm)) {
    return(options)
  }
  known <- c("Hartigan-Wong", "Lloyd", "Forgy")
  found <- if (is_string(algorithm)) pmatch(algorithm, known) else NA
  if (is.na(found)) refuse(algorithm, "algorithm", paste("one of", quoted(known)), "option")
  if (known[found] != "Hartigan-Wong") {
    if ("n_refine" %in% names(options)) refuse_both("algorithm", "n_refine")
    options$n_refine <- 0
  }
  options[["algorithm"]] <- NULL
  options
}

refuse_both <- function(theirs, ours) {
  abort("option", "`", theirs, "` and `", ours, "` set the same thing: give only one")
}
