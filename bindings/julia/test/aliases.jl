@testset "Clustering.jl's keywords" begin
    X = scatter()
    fit(; options...) = kmeans_clust(X, 5; seed = 1, options...)
    @test same_fit(fit(maxiter = 1, init = 1:5), fit(max_iter = 1, init_rows = 1:5))
    @test !fit(maxiter = 1, init = 1:5).converged
    once = (n_init = 1, n_refine = 0, maxiter = 1)
    @test same_fit(fit(; init = :kmpp, once...), fit(; once...))
    @test same_fit(fit(; init = :rand, once...), fit(; init = :random, once...))
    @test !same_fit(fit(; init = :rand, once...), fit(; once...))
    @test sweep_k(X, 5; method = kmeans_clust, seed = 1, once...).objective == [fit(; once...).objective]

    printed(display) = mktemp() do path, file
        redirect_stdout(() -> fit(; display), file)
        flush(file)
        read(path, String)
    end
    @test printed(:none) == ""
    @test printed(:final) == printed(:iter) == repr("text/plain", fit()) * "\n"

    @refuses ArgumentError fit(maxiter = 3, max_iter = 3) "maxiter or max_iter"
    @refuses ArgumentError fit(init = 1:5, init_rows = 1:5) "init or init_rows"
    @refuses ArgumentError fit(display = :all) "display" ":all"
    @refuses ArgumentError fit(distance = :cosine) "distance" ":cosine"
    if Base.get_extension(GeomExp, :GeomExpClusteringExt) === nothing
        @refuses ArgumentError fit(init = :kmcen) "using Clustering"
    end
end
