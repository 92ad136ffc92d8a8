# R's part of quality.py.
#   Rscript tables.R held_out FOLDER   writes labelled tables on which no default may be tuned
#   Rscript tables.R mclust FILE K     prints mclust's clusters of a table without a header

shipped <- function(name, package) {
  found <- new.env()
  utils::data(list = name, package = package, envir = found)
  as.data.frame(found[[name]])
}

# Each is a name, a package, the data set, its columns, and the columns that make its classes.
held_out <- list(
  list("cats", "MASS", "cats", 2:3, 1),
  list("olitos", "rrcov", "olitos", 1:25, 26),
  list("sonar", "mlbench", "Sonar", 1:60, 61)
)

export <- function(folder, name, package, set, columns, classes) {
  if (!nzchar(system.file(package = package))) {
    return(message("Skipped ", name, ": R has no package ", package, "."))
  }
  table <- shipped(set, package)
  numbers <- function(column) as.numeric(if (is.factor(column)) as.character(column) else column)
  rows <- data.frame(lapply(table[columns], numbers))
  rows$label <- as.integer(interaction(table[classes], drop = TRUE))
  path <- file.path(folder, paste0(name, ".csv"))
  utils::write.csv(stats::na.omit(rows), path, row.names = FALSE)
}

arguments <- commandArgs(trailingOnly = TRUE)
if (arguments[1] != "mclust") {
  for (table in held_out) do.call(export, c(arguments[2], table))
} else if (nzchar(system.file(package = "mclust"))) {
  suppressPackageStartupMessages(library(mclust))
  set.seed(0)
  x <- utils::read.csv(arguments[2], header = FALSE)
  x <- x[vapply(x, stats::sd, numeric(1)) > 0]
  models <- mclust::mclust.options("emModelNames")
  # Their inner iterations take minutes on a wide table.
  if (ncol(x) > 24) models <- setdiff(models, c("VEE", "EVE", "VVE", "VEV"))
  fit <- mclust::Mclust(x, G = as.integer(arguments[3]), modelNames = models, verbose = FALSE)
  cat(fit$classification)
}
