const COUNTS = [1 9 0 0 0; 1 9 0 0 0; 0 0 3 6 0; 0 0 4 8 0]

by_cosine(X; keywords...) = kmeans_clust(X, 2; metric = :cosine, init_rows = [1, 3], keywords...)

@testset "every form gives the directions" begin
    S = sparse(COUNTS)
    forms = Any[COUNTS, S, SparseMatrixCSC{Float32,Int32}(S), sparse(COUNTS')', S .// 1, view(S, :, 1:5)]
    for X in forms
        model = by_cosine(X)
        @test model.assignments == predict(model, X) == [1, 1, 2, 2, 0]
        @test model.centers ≈ [sqrt(0.5) 0; sqrt(0.5) 0; 0 0.6; 0 0.8]
    end
    @test by_cosine(sparse(COUNTS'); dims = 1).centers ≈ by_cosine(S).centers'
    @test by_cosine(S'; dims = 1).assignments == [1, 1, 2, 2, 0]
end

@testset "measures and updates are those of the dense copy" begin
    S = sprand(Xoshiro(1), 30, 60, 0.2)
    S[:, 60] .= 0
    X, model = Matrix(S), by_cosine(S; scale = :tfidf)
    @test model.idf ≈ 1 .+ log.(61 ./ (1 .+ vec(count(!iszero, X; dims = 2))))
    @test silhouette_widths(model, S)[1:59] ≈ silhouette_widths(model, X)[1:59]
    @test davies_bouldin(S, model) ≈ davies_bouldin(X, model)
    @test tail_ratios(model, S) ≈ tail_ratios(model, X)
    @test update_model(model, S).centers ≈ update_model(model, X).centers
end

@testset "nothing is made dense" begin
    n = 200_000
    S = sparse(mod1.(1:n, 2) .* 100_000, 1:n, 1.0, n, n)
    @test counts(kmeans_clust(S, 2)) == [n ÷ 2, n ÷ 2]
    @refuses Exception kmeans_clust(S, 2; scale = :standard) "never made dense"
    S.nzval[7] = NaN
    @refuses ArgumentError kmeans_clust(S, 2) "row 7, column 100000"
    S.rowval[5] = n + 1
    @refuses ArgumentError kmeans_clust(S, 2) "row 5 of x has a value in column 200001"
end

@testset "the default call finds the topics and their terms" begin
    topics = mod1.(1:90, 3)
    S = sparse([(j - 1) ÷ 50 + 1 == topics[i] && (j % 50 == 1 || hash((i, j)) % 3 == 0) for j in 1:150, i in 1:90])
    model = auto_clust(S, 3; seed = 1)
    @test model.assignments == model.assignments[topics] && allunique(model.assignments[1:3])
    told = describe_clusters(model, S; column_names = "w" .* string.(1:150))
    @test occursin("w51 (in 100% against 33%)", told.highlights[model.assignments[2]])
end
