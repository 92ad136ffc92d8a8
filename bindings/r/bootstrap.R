# pkgbuild runs this in the checkout before it builds the package. pak's git client writes a
# symbolic link as a plain file that holds its target, so those are made links again.
for (link in c(dir("src/rust", full.names = TRUE), "tests/testthat/cases.json")) {
  if (file_test("-f", link) && !nzchar(Sys.readlink(link))) {
    target <- readLines(link, n = 1, warn = FALSE)
    if (isTRUE(startsWith(target, "../")) && file.exists(file.path(dirname(link), target))) {
      unlink(link)
      file.symlink(target, link)
    }
  }
}
