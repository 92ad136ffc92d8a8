# The R side of exchange.py, which describes the arguments.

library(geomexp)

arguments <- commandArgs(trailingOnly = TRUE)
n <- as.integer(arguments[2])
d <- as.integer(arguments[3])
x <- matrix(readBin(arguments[1], "double", n * d), n, d, byrow = TRUE)

save_model(mixture_clust(x, 3, seed = 7), arguments[4])
for (path in arguments[-(1:4)]) {
  fit <- load_model(path)
  writeBin(as.integer(predict(fit, x)) - 1L, paste0(path, ".labels"))
  save_model(fit, paste0(path, ".again"))
}
