using Dates
using Distributed: Distributed
using GeomExp
using GeomExp: assignments, counts, nclusters, predict, wcounts
using LinearAlgebra
using Random
using Serialization
using SparseArrays
using TOML: TOML
using Test

include("helpers.jl")

const SUITES = [
    "package", "golden", "inputs", "tables", "types", "options", "aliases", "kernels", "models", "callbacks",
    "metrics", "preparing", "mixture", "neighbors", "curves", "serving", "concurrency", "interrupt",
    "sparse", "series", "auto", "examples",
]
# "extensions" runs only when named: it needs packages that `Pkg.test` does not have.

@testset verbose = true "GeomExp" begin
    @testset "$suite" for suite in (isempty(ARGS) ? SUITES : ARGS)
        include("$suite.jl")
    end
end
