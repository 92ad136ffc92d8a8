# Usage: Rscript save-fits.R FOLDER. Saves fits of the installed version, for test-saved.R.
library(geomexp)
folder <- commandArgs(trailingOnly = TRUE)
stopifnot(dir.create(folder))

x <- USArrests[1:12, ]
later <- USArrests[13:20, ]
holed <- function(rows) replace(rows, cbind(2:3, 1:2), NA)
chicks <- as.data.frame(ChickWeight)[ChickWeight$Chick %in% 1:9, 1:3]
dated <- setNames(transform(chicks, Time = as.Date("2020-01-01") + Time), c("value", "t", "id"))
years <- matrix(nottem, ncol = 12, byrow = TRUE, dimnames = list(1920:1939, month.abb))

save_fit <- function(name, fit, new = later) {
  save_model(fit, file.path(folder, paste0(name, ".model")))
  saved <- list(fit = fit, new = new, losses = predict(fit, new, type = "losses"))
  saveRDS(saved, file.path(folder, paste0(name, ".rds")))
}

save_fit("kmeans", kmeans_clust(x, 3, weights = 1:12, seed = 1))
save_fit(
  "expectile", expectile_clust(x, 2, "auto", geometry_weights = 1 / sapply(x, var), seed = 1)
)
save_fit("exact", kernel_expectile_clust(x, 2, rbf_kernel("median"), seed = 1))
save_fit("landmarks", kernel_kmeans_clust(x, 2, matern_kernel(1.5, 100), n_landmarks = 5, seed = 1))
save_fit("linear", kernel_expectile_clust(x, 2, linear_kernel(), seed = 1))
save_fit("neighbors", kernel_kmeans_clust(x, 2, neighbors_kernel(4), scale = TRUE, seed = 1))
save_fit("function", kernel_kmeans_clust(x, 2, function(x, y) tcrossprod(x, y), seed = 1))
save_fit("components", kmeans_clust(x, 2, scale = "power", n_components = 2, seed = 1))
save_fit(
  "holes", expectile_clust(holed(x), 2, scale = "robust", missing = "allow", trim = 0.1, seed = 1),
  holed(later)
)
save_fit(
  "formula",
  kmeans_clust(~ log(Murder) + scale(Rape), data = x, k = 2, weights = 1 / UrbanPop, seed = 1)
)
save_fit("mixture", mixture_clust(faithful[1:40, ], 1:3, weights = rep(1:2, 20), seed = 1),
         faithful[41:48, ])
save_fit("slim", slim_model(update_model(kmeans_clust(x, 2, seed = 1), later, forgetting = 0.5)))
save_fit("centers", model_from_centers(x[1:2, ]))
long <- smooth_curves(weight ~ Time | Chick, data = chicks, n_basis = 5)
save_fit("long", kmeans_clust(long, 2, seed = 1), chicks[1:20, ])
save_fit("dated", expectile_clust(smooth_curves(dated, n_basis = 5), 2, seed = 1), dated[1:20, ])
wide <- smooth_curves(years[1:16, ], n_basis = 6)
save_fit("wide", mixture_clust(wide, 2, seed = 1), years[17:20, ])
