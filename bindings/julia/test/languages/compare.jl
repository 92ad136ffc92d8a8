# julia compare.jl C_PROGRAM: one seed gives the same bits from C, R and Julia.
#
# fit.c and fit.R read the points as doubles, and for each fit write NAME.model, the saved model,
# and NAME.results: the objective, the labels from 1 and the centres, as doubles.

using GeomExp
using Random
using Test

const X = randexp(Xoshiro(1), 3, 300)

fits(seed) = (
    kmeans = kmeans_clust(X, 5; seed),
    expectile = expectile_clust(X, 5; seed),
    auto = expectile_clust(X, 5; index_radius = :auto, seed),
    kernel_kmeans = kernel_kmeans_clust(X, 5, RBFKernel(:median); seed),
    kernel_expectile = kernel_expectile_clust(X, 5, RBFKernel(:median); seed),
    mixture = mixture_clust(X, 5; seed),
    neighbors = kernel_kmeans_clust(X, 5, neighbors_kernel(); seed),
    prepared = expectile_clust(X, 5; scale = :power, trim = 0.05, n_components = 2, seed),
)

results(model) = [model.objective; model.assignments; vec(model.centers)]

@testset "one seed in three languages" begin
    ours = fits(2024)
    # Were the seed of no consequence, agreement would show nothing.
    @test map(results, ours) != map(results, fits(2025))

    programs = ("C" => `$(only(ARGS))`, "R" => `Rscript $(joinpath(@__DIR__, "fit.R"))`)
    @testset "$language" for (language, program) in programs
        mktempdir() do folder
            data = joinpath(folder, "data")
            write(data, X)
            run(`$program $data $(size(X, 2)) $(size(X, 1)) $folder`)
            @testset "$name" for (name, model) in pairs(ours)
                stem = joinpath(folder, String(name))
                @test reinterpret(Float64, read("$stem.results")) == results(model)
                @test GeomExp.predict(load_model("$stem.model"), X) == model.assignments
            end
        end
    end
end
