# A named tuple of vectors is a table without Tables.jl. The extension's tests cover other kinds.

@testset "a table's rows are the points" begin
    X = scatter(40)
    table = (height = X[1, :], weight = X[2, :])
    plain = expectile_clust(X', 3; dims = 1, seed = 1)
    model = expectile_clust(table, 3; seed = 1)
    @test same_fit(model, plain)
    @test model.column_names == ["height", "weight"] && isempty(plain.column_names)
    @test expectile_clust(table, 3; seed = 1, dims = 2).centers == plain.centers'
    @test predict(plain, table) == predict(model, X') == model.assignments
    @test silhouette_widths(table, model.assignments) == silhouette_widths(X, model.assignments)
    @test davies_bouldin(table, model.assignments) == davies_bouldin(X, model.assignments)
    @test median_distance(table) == median_distance(X)
    @test expectile_loss(table, [0, 1], [0.5, 0]) == expectile_loss(X, [0, 1], [0.5, 0])
    @test isequal(sweep_k(table, 2:3; n_fits = 2, seed = 1), sweep_k(X, 2:3; n_fits = 2, seed = 1))

    mixed = (flag = [true, true, false, false], count = Int8[0, 1, 8, 9], size = Float32[0, 0, 1, 1])
    @test kmeans_clust(mixed, 2; init = [1, 3]).centers == [1 0.5 0; 0 8.5 1]
end

@testset "columns are matched by name" begin
    X = scatter(40)
    table = (höhe = X[1, :], weight = 3X[2, :])
    shuffled = (id = string.(1:40), weight = table.weight, höhe = table.höhe)
    model = expectile_clust(table, 3; seed = 1)
    for copy in (model, deepcopy(model), through_stream(serialize, deserialize, model),
                 through_stream(save_model, load_model, model))
        @test copy.column_names == ["höhe", "weight"]
        @test predict(copy, shuffled) == model.assignments
    end
    @test predict_losses(model, shuffled) == predict_losses(model, table)
    @test silhouette_widths(model, shuffled) == silhouette_widths(model, table)
    @test tail_ratios(model, shuffled) == tail_ratios(model, table)
    @test kernel_matrix(LinearKernel(), table, shuffled) ≈ kernel_matrix(LinearKernel(), table)
    @test same_fit(kmeans_clust(table, 3; init_centers = map(c -> c[1:3], shuffled), seed = 1),
                   kmeans_clust(table, 3; init_rows = 1:3, seed = 1))
    @test silhouette_widths(shuffled, model) == silhouette_widths(table, model.assignments)
    @test predict(model, map(last, shuffled)) == model.assignments[end:end]
    @test predict(model, map(empty, shuffled)) == Int[]
    @refuses ArgumentError predict(model, (; table.höhe, mass = table.weight)) "\"weight\""
end

@testset "refusals name the column" begin
    @refuses ArgumentError kmeans_clust((a = 1:3, kind = [1.5, "?", 2]), 2) "X[2, :kind] is \"?\""
    @refuses ArgumentError median_distance((a = 1:3, kind = ["x", "y", "z"])) "X[1, :kind] is \"x\""
    @refuses ArgumentError kmeans_clust((a = 1:3, b = [1, missing, 2]), 2) "X[2, :b] is missing"
    @refuses ArgumentError kmeans_clust((a = 1:3, gone = fill(NaN, 3)), 2; missing = :allow) "\"gone\""
    @refuses DimensionMismatch kmeans_clust((a = 1:3, b = 1:2), 2) "column b" "2" "3"
    @refuses ArgumentError kmeans_clust("data.csv", 2) "matrix" "table"
    @test_throws DimensionMismatch kmeans_clust((;), 1)
end
