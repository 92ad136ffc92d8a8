function rings(n, seed)
    truth = [mod1(i, 2) for i in 1:n]
    X = [f(2π * i / n) * (1, 3)[truth[i]] for f in (cos, sin), i in 1:n]
    return X .+ 0.05randn(Xoshiro(seed), 2, n), truth
end

@testset "rings by $method" for method in (kernel_kmeans_clust, kernel_expectile_clust)
    (X, truth), (new, _) = rings(500, 1), rings(500, 2)
    model = method(X, 2, neighbors_kernel(); seed = 1)
    @test groups(model) == groups(truth)
    @test predict(through_stream(save_model, load_model, model), new) == model.assignments
    @test model.eigenvalues[2] < 1e-6 < model.eigenvalues[3]
end

@testset "the number of neighbours" begin
    X, _ = rings(100, 1)
    @test kernel_kmeans_clust(X, 2, neighbors_kernel(n_neighbors = 7)).n_neighbors == 7
    @refuses ArgumentError neighbors_kernel(0) "n_neighbors"
    @test_throws ArgumentError kernel_matrix(neighbors_kernel(), X)
end

@testset "a degenerate kernel says so" begin
    X = 1000scatter()
    printed(kernel) = repr("text/plain", kernel_kmeans_clust(X, 3, kernel))
    @test occursin(r"too narrow.*neighbors_kernel"s, printed(RBFKernel()))
    @test !occursin("too narrow", printed(RBFKernel(:median)))
end
