# What a vector or matrix with a class means as numbers. Its package may not be loaded, and its
# storage need not be its values, so a class that is not known here has to speak for itself.

# These only decorate: the numbers are stored as they are meant.
plain_classes <- c(
  "AsIs", "array", "double", "formattable", "ftable", "haven_labelled", "haven_labelled_spss",
  "integer", "labelled", "loadings", "logical", "matrix", "mts", "noquote", "numeric", "pillar_num",
  "pillar_vctr", "table", "ts", "units", "vctrs_vctr", "xtabs", "xts", "zoo", "zooreg"
)

is_plain <- function(values) !is.object(values) && (is.numeric(values) || is.logical(values))

# Gives the values without a class, or else unchanged: is_plain() then tells which.
without_class <- function(values) {
  if (isS4(values)) {
    return(from_s4(values))
  }
  if (!is.object(values) || !(is.numeric(values) || is.logical(values))) {
    return(values)
  }
  if (inherits(values, "integer64")) {
    return(shaped_like(values, .Call(C_read_integer64, list(values = values, text = FALSE))))
  }
  if (all(class(values) %in% plain_classes)) mask_missing_codes(values) else by_own_methods(values)
}

shaped_like <- function(original, values) {
  shape <- attributes(original)
  attributes(values) <- shape[intersect(names(shape), c("dim", "dimnames", "names"))]
  values
}

# SPSS marks missing values by codes, which haven keeps among the data.
mask_missing_codes <- function(values) {
  codes <- attr(values, "na_values", exact = TRUE)
  range <- attr(values, "na_range", exact = TRUE)
  values <- unclass(values)
  if (!is.null(codes)) values[values %in% codes] <- NA
  if (!is.null(range)) values[which(values >= range[1] & values <= range[2])] <- NA
  values
}

by_own_methods <- function(values) {
  converts <- function(class) !is.null(utils::getS3method("as.double", class, optional = TRUE))
  if (!inherits(values, c("numeric", "matrix")) && !any(vapply(class(values), converts, NA))) {
    return(values)
  }
  numbers <- tryCatch(as.double(values), error = function(error) NULL)
  if (length(numbers) != length(unclass(values))) {
    return(values)
  }
  shaped_like(values, replace(numbers, which(is.na(values)), NA))
}

# Matrices only, such as those of Matrix and kernlab.
from_s4 <- function(values) {
  package <- attr(class(values), "package")
  if (is_string(package)) requireNamespace(package, quietly = TRUE)
  if (length(dim(values)) != 2) {
    return(values)
  }
  dense <- as.matrix(values)
  asS4(shaped_like(dense, dense), FALSE, complete = FALSE)
}

# Labels or ids of any type, as values that compare and print rightly.
as_keys <- function(values) {
  if (inherits(values, "integer64") && is.double(values)) {
    shaped_like(values, .Call(C_read_integer64, list(values = values, text = TRUE)))
  } else if (inherits(values, "haven_labelled")) {
    mask_missing_codes(values)
  } else {
    values
  }
}

conversion_advice <- function(values) {
  if (inherits(values, c("Date", "POSIXt", "difftime"))) {
    ". Convert it to numbers in the unit that you mean"
  } else if (is_curves(values)) {
    ". Curves are measured through a fit of them"
  } else if (is.object(values) && is.numeric(values) && !inherits(values, "dist")) {
    ". Convert it with as.numeric(), with its package loaded"
  }
}

# The unit of a column from the package units, or "".
unit_of <- function(values) {
  if (!inherits(values, "units")) {
    return("")
  }
  unit <- unclass(attr(values, "units"))
  if (is.list(unit)) unit <- c(paste(unit$numerator, collapse = "*"), unit$denominator)
  paste(unit, collapse = "/")
}

check_units <- function(given, wanted, columns, what) {
  j <- which(nzchar(given) & nzchar(wanted) & given != wanted)[1]
  if (!is.na(j)) {
    abort(
      "argument", "column ", if (is.null(columns)) j else quoted(columns[j]), " of `", what,
      "` is in ", quoted(given[j]), ", but ", quoted(wanted[j]), " is needed"
    )
  }
}
