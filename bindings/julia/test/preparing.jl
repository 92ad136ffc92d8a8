# Scaling, holes, trimming and components.

column_means(X) = sum(X; dims = 2) / size(X, 2)

@testset "scale = $scale does not depend on units" for scale in (true, :robust, "power")
    X, truth = blobs()
    units = [1e-3, 1e4]
    model, stretched = (kmeans_clust(data, 3; scale, seed = 1) for data in (X, units .* X))
    @test groups(model) == groups(stretched) == groups(truth)
    @test stretched.centers ≈ units .* model.centers rtol = 1e-6
    @test predict(stretched, units .* X) == stretched.assignments
end

@testset "means and deviations are in the caller's units" begin
    model = expectile_clust((a = [0, 2, 100, 106], b = [1, 1, 5, 7]), 2; scale = true, init = [1, 3])
    @test model.cluster_means ≈ [1 1; 103 6]
    @test model.cluster_sds ≈ [1 0; 3 1]
end

@testset "a dominant column is named" begin
    X = scatter()
    table = (age = X[1, :], income = 1000X[2, :])
    printed(model) = repr("text/plain", model)
    @test occursin(r"Column \"income\" holds .* scale = :standard", printed(kmeans_clust(table, 2)))
    @test occursin("Column 2 holds", printed(kmeans_clust([1, 1000] .* X, 2)))
    @test !occursin("holds", printed(kmeans_clust(table, 2; scale = true)))
end

@testset "holes" begin
    X = [0 0 missing 6 6 6; 0 2 1 8 10 NaN]
    model = kmeans_clust(X, 2; missing = :allow, init = [1, 4])
    @test model.centers ≈ [0 6; 1 9]
    @test model.assignments == predict(model, X) == [1, 1, 1, 2, 2, 2]
    @test predict(model, [missing, 9]) == [2]
    @test fill_missing(model, X) ≈ [0 0 0 6 6 6; 0 2 1 8 10 9]

    table = (a = X[1, :], b = X[2, :])
    named = kmeans_clust(table, 2; missing = true)
    filled = fill_missing(named, (b = [9, missing], a = [missing, 0]))
    @test filled.a ≈ [6, 0] && filled.b ≈ [9, 1]

    @refuses ArgumentError kmeans_clust(X, 2) "X[1, 3] is missing" "missing = :allow"
    @refuses ArgumentError kmeans_clust([X [1; "?"]], 2; missing = :allow) "X[2, 7] is \"?\""
    @refuses ArgumentError predict(model, [missing, Inf]) "X[2] is Inf"
    @refuses ArgumentError kmeans_clust(X, 9; missing = :allow) "9"
end

@testset "outliers have the label 0" begin
    clean, truth = blobs()
    X = [clean [300.0 -400; 500 200]]
    model = kmeans_clust(X, 3; trim = 2 / 62 + 1e-9, seed = 1)
    @test findall(iszero, model.assignments) == [61, 62]
    @test groups(model.assignments[1:60]) == groups(truth)
    @test predict(model, X) == model.assignments
    @test occursin(r"62 points\)\n.*outliers: +2"s, repr("text/plain", model))
    for widths in (silhouette_widths(model, X), silhouette_widths(X, model))
        @test widths[1:60] ≈ silhouette_widths(clean, truth) && all(isnan, widths[61:62])
    end
    @test davies_bouldin(model, X) ≈ davies_bouldin(X, model) ≈ davies_bouldin(clean, truth)
end

@testset "principal components" begin
    X = [blobs()[1]; scatter(60)]
    model = kmeans_clust(X, 3; n_components = 2, seed = 1)
    (; U, S) = svd(X .- column_means(X))
    @test model.variance_kept ≈ sum(abs2, S[1:2]) / sum(abs2, S)
    @test abs.(model.components'U[:, 1:2]) ≈ I atol = 1e-8
    scores = GeomExp.project(model, X)
    @test scores .- column_means(scores) ≈ model.components' * (X .- column_means(X))
    @test size(model.centers) == (4, 3)
end
