# R's part of quality.py.
#   Rscript tables.R watched FOLDER    writes labelled tables that ship with R packages
#   Rscript tables.R held_out FOLDER   writes others, on which no default may be tuned
#   Rscript tables.R mclust FILE K     prints mclust's clusters of a table without a header

shipped <- function(name, package) {
  found <- new.env()
  utils::data(list = name, package = package, envir = found)
  as.data.frame(found[[name]])
}

# Each is a name, a package, the data set, its columns, and the columns that make its classes.
watched <- list(
  list("banknote", "mclust", "banknote", 2:7, 1),
  list("biopsy", "MASS", "biopsy", 2:10, 11),
  list("body", "gclus", "body", 1:24, 25),
  list("crabs", "MASS", "crabs", 4:8, 1:2),
  list("fish", "rrcov", "fish", 1:6, 7),
  list("hemophilia", "rrcov", "hemophilia", 1:2, 3),
  list("ionosphere", "mlbench", "Ionosphere", 1:34, 35),
  list("iris", "datasets", "iris", 1:4, 5),
  list("penguins", "palmerpenguins", "penguins", 3:6, 1),
  list("pottery", "rrcov", "pottery", 1:6, 7),
  list("salmon", "rrcov", "salmon", 2:3, 4),
  list("satellite", "mlbench", "Satellite", 1:36, 37),
  list("soil", "rrcov", "soil", 4:7, "D"),
  list("vehicle", "mlbench", "Vehicle", 1:18, 19),
  list("vowel", "mlbench", "Vowel", 2:10, 11),
  list("wine", "gclus", "wine", 2:14, 1),
  list("zoo", "mlbench", "Zoo", 1:16, 17)
)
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
  tables <- list(watched = watched, held_out = held_out)[[arguments[1]]]
  for (table in tables) do.call(export, c(arguments[2], table))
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
