# Rscript fit.R DATA N D FOLDER: the R side of compare.jl, which describes the files.

library(geomexp)

arguments <- commandArgs(trailingOnly = TRUE)
n <- as.integer(arguments[2])
d <- as.integer(arguments[3])
x <- matrix(readBin(arguments[1], "double", n * d), n, d, byrow = TRUE)

kernel <- rbf_kernel("median")
fits <- list(
  kmeans = kmeans_clust(x, 5, seed = 2024),
  expectile = expectile_clust(x, 5, seed = 2024),
  auto = expectile_clust(x, 5, index_radius = "auto", seed = 2024),
  kernel_kmeans = kernel_kmeans_clust(x, 5, kernel, seed = 2024),
  kernel_expectile = kernel_expectile_clust(x, 5, kernel, seed = 2024),
  mixture = mixture_clust(x, 5, seed = 2024),
  neighbors = kernel_kmeans_clust(x, 5, neighbors_kernel(), seed = 2024),
  prepared = expectile_clust(x, 5, scale = "power", trim = 0.05, n_components = 2, seed = 2024)
)

for (name in names(fits)) {
  fit <- fits[[name]]
  stem <- file.path(arguments[4], name)
  writeBin(as.double(c(fit$objective, fit$cluster, t(fit$centers))), paste0(stem, ".results"))
  save_model(fit, paste0(stem, ".model"))
}
