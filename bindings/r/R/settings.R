# Settings are a clusterer as plain R values. A fit keeps them, so that stability() can fit again.

# Checks types only: the library holds the names, ranges and defaults.
as_options <- function(options, table) {
  names <- names(options) %||% character(length(options))
  if (!all(nzchar(names))) abort("option", "every argument in `...` must be named")
  given <- !vapply(options, is.null, NA)
  names <- names[given]
  if (anyDuplicated(names)) {
    abort("option", "option ", quoted(names[duplicated(names)]), " is given twice")
  }
  Map(as_option, names, options[given], list(table))
}

# What FALSE and TRUE stand for.
flag_spellings <- list(
  scale = c("none", "standard"), lean = c("none", "fitted"), sampling = c("none", "auto")
)

as_option <- function(name, value, table) {
  if (name %in% names(flag_spellings) && (isTRUE(value) || isFALSE(value))) {
    value <- flag_spellings[[name]][1 + value]
  }
  if (name == "init_centers") value <- as_start(value, name, table)
  type <- .Call(C_option_type, list(name = name))
  value <- switch(type, # the GEOMEXP_OPTION_ codes, from 1
    as_whole(value, name, kind = "option"),
    as_number(value, name, kind = "option"),
    as_string(value, name, kind = "option"),
    if (name == "geometry_gram") as_gram(value, name, table) else as_table(value, name, table)
  )
  list(name = name, type = type, value = value)
}

radius_option <- function(index_radius) {
  if (is.character(index_radius)) {
    if (!is_string(index_radius) || !index_radius %in% c("auto", "skewness")) {
      refuse(index_radius, "index_radius", "a number, \"auto\" or \"skewness\"", "option")
    }
    list(index_radius_rule = index_radius)
  } else {
    list(index_radius = index_radius)
  }
}

# A range of k is the library's k with the option k_min.
translate_range <- function(request) {
  if (length(request$k) > 1) {
    k <- sort(unique(as_wholes(request$k, "k", min = 1)))
    if (any(diff(k) != 1)) abort("argument", "a range of `k` must have no gaps, as in k = 1:9")
    if (!is.null(request$options[["k_min"]])) refuse_both("k", "k_min")
    request$k <- max(k)
    request$options$k_min <- min(k)
  }
  request
}

as_settings <- function(request, table, smoother) {
  request <- translate_kmeans_arguments(request, table)
  if (isTRUE(request$mixture)) request <- translate_range(request)
  rules <- rules_in(request)
  Map(check_function, rules, names(rules))
  if (!is.null(rules$index_initial) && is.null(rules$index_function)) {
    abort("option", "`index_initial` needs `index_function`")
  }
  c(rules, list(
    k = as_whole(request$k, "k", min = 1),
    expectile = request$expectile,
    mixture = isTRUE(request$mixture),
    auto = request[["auto"]],
    kernel = request$kernel,
    smoother = smoother,
    options = as_options(request$options, table),
    weights = if (!is.null(request$weights)) as_row_values(request$weights, "weights", table),
    weighting = attr(request$weights, "weighting"),
    init_rows = if (!is.null(request$init_rows)) as_wholes(request$init_rows, "init_rows", min = 1)
  ))
}

draw_seed <- function() as.double(sample.int(.Machine$integer.max, 1))

# The arguments of a C routine that builds a clusterer.
clusterer_args <- function(settings, seed, table, ...) {
  settings$options$seed <- as_option("seed", seed)
  settings$kernel <- kernel_callback(settings$kernel)
  rules <- rules_in(settings)
  settings[names(rules)] <- lapply(names(rules), function(name) {
    rule_wrappers[[name]](rules[[name]], paste0("`", name, "`"), table$columns)
  })
  c(settings, list(x = table, columns = table$columns, ...))
}
