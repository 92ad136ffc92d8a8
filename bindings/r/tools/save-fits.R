# Usage: Rscript save-fits.R FOLDER. Saves fits of the installed version, for test-saved.R.
library(geomexp)
folder <- file.path(commandArgs(trailingOnly = TRUE), packageVersion("geomexp"))
stopifnot(dir.create(folder))

x <- USArrests[1:12, ]
fits <- list(
  kmeans = kmeans_clust(x, 3, weights = 1:12, seed = 1),
  expectile = expectile_clust(x, 2, "auto", geometry_weights = 1 / sapply(x, var), seed = 1),
  exact = kernel_expectile_clust(x, 2, rbf_kernel("median"), seed = 1),
  landmarks = kernel_kmeans_clust(x, 2, matern_kernel(1.5, 100), n_landmarks = 5, seed = 1)
)
for (name in names(fits)) {
  fit <- fits[[name]]
  save_model(fit, file.path(folder, paste0(name, ".model")))
  losses <- predict(fit, USArrests[13:20, ], type = "losses")
  saveRDS(list(fit = fit, losses = losses), file.path(folder, paste0(name, ".rds")))
}
