# Rscript kkmeans.R ROWS K GAMMA REPEATS
# Prints the best time of kernlab's kernel k-means, then its labels.
arguments <- commandArgs(trailingOnly = TRUE)
x <- as.matrix(read.table(arguments[1]))
k <- as.integer(arguments[2])
kernel <- kernlab::rbfdot(sigma = as.numeric(arguments[3]))

best <- Inf
for (run in seq_len(as.integer(arguments[4]))) {
  set.seed(1)
  time <- system.time(fit <- kernlab::kkmeans(x, k, kernel = kernel))
  best <- min(best, time[["elapsed"]])
}
cat(best, fit@.Data, "\n")
