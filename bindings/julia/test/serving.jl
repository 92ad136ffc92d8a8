X, truth = blobs(300)
model = expectile_clust(X, 3; seed = 1)

@testset "the cheapest clusters" begin
    losses = predict_losses(model, X)
    (; clusters, costs) = predict_top(model, X, 2)
    @test clusters == stack(sortperm(column)[1:2] for column in eachcol(losses))
    @test costs ≈ sort(losses; dims = 1)[1:2, :]
    @test predict_top(model, Float32.(X'), 2; dims = 1, n_threads = 1).clusters == clusters'
    @refuses ArgumentError predict_top(model, X, 4) "3 clusters"
    @refuses ArgumentError predict(model, X; n_threads = -1) "n_threads"
end

@testset "a slim model" begin
    slim = through_stream(serialize, deserialize, slim_model(model))
    @test predict(slim, X) == model.assignments && slim.counts == model.counts
    @test sizeof(GeomExp.saved_bytes(slim.handle)) < sizeof(X) / 2
    @test occursin("300 points, slim", repr("text/plain", slim))
    @refuses ArgumentError slim.assignments "slim"
    @refuses ArgumentError slim.costs "slim"
end

@testset "a model from centres" begin
    @test predict_losses(model_from_centers([0 3; 0 4]), [0, 0]) == [0; 25;;]
    copied = model_from_centers(model.centers; model.indices)
    @test predict_losses(copied, X) ≈ predict_losses(model, X)
    @test predict(model_from_centers((a = [0, 9], b = [9, 0])), (b = [1], a = [8])) == [2]
    @refuses DimensionMismatch model_from_centers(model.centers; indices = [0, 0]) "3 centers"

    resumed = expectile_clust(X, 3; init_centers = model.centers, init_indices = model.indices)
    @test resumed.iterations <= 2 && resumed.objective ≈ model.objective
end

@testset "updates" begin
    old = kmeans_clust([0, 2, 100, 102], 2; init = [1, 3])
    new = update_model(old, [4, 104]; weights = [1, 2])
    @test new.centers ≈ [2 102.5] && new.assignments == [1, 2]
    @test old.centers == [1 101]
    @test same_fit(update_model(old, Float32[4, 104]; weights = [1, 2]), new)
    @test update_model(old, [4]; forgetting = 0.5, n_threads = 1).centers ≈ [2.5 101]
    @refuses ArgumentError update_model(old, [4, missing]) "X[2] is missing"
    @test_throws InterruptException update_model(old, [4]; progress = _ -> throw(InterruptException()))
end
