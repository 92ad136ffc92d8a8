library(testthat)
library(geomexp)

test_check("geomexp")
