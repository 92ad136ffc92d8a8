# Draws the README's picture into the file given. `make docs-r` runs it.
library(geomexp)

# Three clusters on a circle, each with an exponential tail toward the next.
set.seed(1)
truth <- rep(1:3, each = 250)
angle <- 2 * pi * (1:3) / 3
heads <- 2 * cbind(cos(angle), sin(angle))
toward <- heads[c(2, 3, 1), ] - heads
toward <- toward / sqrt(rowSums(toward^2))
x <- heads[truth, ] + rexp(750, 1 / 0.9) * toward[truth, ] + rnorm(1500, sd = 0.15)

fits <- list(
  "K-means" = kmeans_clust(x, 3),
  "Geometric expectiles" = expectile_clust(x, 3, index_radius = "auto")
)

png(commandArgs(trailingOnly = TRUE), width = 1400, height = 700, res = 140)
par(mfrow = c(1, 2), mar = c(0.5, 0.5, 2.5, 0.5), font.main = 1, cex.main = 1.1)
for (name in names(fits)) {
  fit <- fits[[name]]
  main_group <- apply(table(fit$cluster, truth), 1, which.max)
  plot(
    fit, type = "regions", col = hcl.colors(3, "Dark 3")[main_group], cex = 0.5, legend = NULL,
    main = sprintf("%s: %.0f%% misplaced", name, 100 * misclassification(fit, truth)),
    xlim = range(x[, 1]), ylim = range(x[, 2]), asp = 1, axes = FALSE, xlab = "", ylab = ""
  )
}
invisible(dev.off())
