# Turns `cargo metadata` into the list of the vendored crates' authors and licences.
input <- file("stdin")
crates <- jsonlite::fromJSON(readLines(input, encoding = "UTF-8"))$packages
close(input)
crates <- crates[crates$name != "geomexp", ]
authors <- vapply(crates$authors, function(names) toString(sub(" *<.*>", "", names)), "")
authors[authors == ""] <- "its contributors"
writeLines(useBytes = TRUE, c(
  "The Rust crates in src/rust/vendor.tar.xz, where the text of each licence is:", "",
  paste0(crates$name, " ", crates$version, " (", crates$license, "): ", authors)
))
