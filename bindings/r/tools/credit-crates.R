# Turns `cargo metadata` into the list of the vendored crates' authors and licences.
crates <- jsonlite::fromJSON(readLines(file("stdin"), encoding = "UTF-8"))$packages
crates <- crates[crates$name != "geomexp", ]
authors <- vapply(crates$authors, function(names) toString(sub(" *<.*>", "", names)), "")
authors[authors == ""] <- "its contributors"
writeLines(useBytes = TRUE, c(
  "The Rust crates in src/rust/vendor.tar.xz, where the text of each licence is:", "",
  paste0(crates$name, " ", crates$version, " (", crates$license, "): ", authors)
))
