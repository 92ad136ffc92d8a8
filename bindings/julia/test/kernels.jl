gaussian(x, y) = exp(-0.01 * sum(abs2, x - y))

@testset "values" begin
    X, Y = [0.0 1 3; 2 0 1], [1.0 2; 1 5]
    pairwise(f) = [f(x, y) for x in eachcol(X), y in eachcol(Y)]
    @test kernel_matrix(LinearKernel(), X, Y) ≈ X'Y
    @test kernel_matrix.(LinearKernel(), [X, Y]) ≈ [X'X, Y'Y]
    @test kernel_matrix(LinearKernel(), X', Y'; dims = 1) ≈ X'Y
    @test kernel_matrix(LinearKernel(), X, Y[:, 2]) ≈ X'Y[:, 2:2]
    @test kernel_matrix(LinearKernel(), X, Y; geometry_weights = [2, 3]) ≈ X' * [2 0; 0 3] * Y
    @test kernel_matrix(LinearKernel(), X, Y; geometry_gram = [2 1; 1 3]) ≈ X' * [2 1; 1 3] * Y
    @test kernel_matrix(PolynomialKernel(), X, Y) ≈ (X'Y .+ 1) .^ 3
    @test kernel_matrix(PolynomialKernel(2, 0.5), X, Y) ≈ (X'Y .+ 0.5) .^ 2
    @test kernel_matrix(RBFKernel(gamma = 0.01), X, Y) ≈ pairwise(gaussian)
    @test kernel_matrix(MaternKernel(0.5, 2), X, Y) ≈ pairwise((x, y) -> exp(-norm(x - y) / 2))
    @test kernel_matrix(MaternKernel(nu = Inf), X, Y) ≈ kernel_matrix(RBFKernel(0.5), X, Y)
    @test kernel_matrix(gaussian, X, Y) ≈ pairwise(gaussian)
    @test kernel_matrix(FunctionKernel((A, B) -> A'B; pairwise = false), X, Y) ≈ X'Y
end

@testset "the median bandwidth" begin
    x = [5, 5, 5, 5, 5, 8]
    @test kernel_matrix(RBFKernel(:median), x)[1, 6] ≈ exp(-1 / 2)
    @test kernel_kmeans_clust(x, 2, RBFKernel("median")).bandwidth ≈ 1 / 18
    @test kernel_kmeans_clust(x, 2, MaternKernel(lengthscale = :median)).bandwidth ≈ 3
end

@testset "refusals" begin
    @refuses ArgumentError RBFKernel(-1) "gamma"
    @refuses ArgumentError RBFKernel(:mean) "gamma" ":median"
    @refuses ArgumentError PolynomialKernel(2.5) "degree"
    @refuses ArgumentError PolynomialKernel(2^40) "degree"
    @refuses ArgumentError MaternKernel(0) "nu"
    @refuses ArgumentError kernel_kmeans_clust(CORNERS, 2, :rbf) "kernel" ":rbf"
    @refuses ArgumentError kernel_kmeans_clust(CORNERS, 2, RBFKernel) "RBFKernel()"
    @refuses ArgumentError kernel_kmeans_clust([30, 31, 40], 2, PolynomialKernel(200)) "overflow"
    @test_throws DimensionMismatch kernel_kmeans_clust(CORNERS, 2, PrecomputedKernel())
end

@testset "$method, however the kernel is given" for method in
                                                    (kernel_kmeans_clust, kernel_expectile_clust)
    X, _ = blobs()
    new, _ = blobs(7; seed = 2)
    kernel = RBFKernel(0.01)
    built_in = method(X, 3, kernel; init_rows = 1:3)
    @test size(built_in.centers) == (60, 3)
    @test predict(built_in, new) == [1, 2, 3, 1, 2, 3, 1]

    called = method(X, 3, gaussian; init_rows = 1:3)
    @test called.objective ≈ built_in.objective
    @test predict_losses(called, new) ≈ predict_losses(built_in, new) rtol = 1e-6

    given = method(kernel_matrix(kernel, X), 3, PrecomputedKernel(); init_rows = 1:3)
    cross, diagonal = kernel_matrix(kernel, X, new), ones(7)
    @test predict(given, cross; diagonal) == predict(built_in, new)
    @test predict(given, Float32.(cross'); diagonal, dims = 1) == predict(built_in, new)
    @test predict_losses(given, cross; diagonal) ≈ predict_losses(built_in, new) rtol = 1e-6
    @refuses DimensionMismatch predict(given, cross; diagonal = ones(6)) "diagonal"
    @refuses ArgumentError predict(given, cross; diagonal = fill(missing, 7)) "diagonal[1]"
    if method === kernel_kmeans_clust
        @test predict(given, cross) == predict(built_in, new)
    else
        @refuses ArgumentError predict(given, cross) "diagonal"
    end
end

@testset "prediction happens in feature space" begin
    model = kernel_kmeans_clust([-3, 3, -1, 1], 2, PolynomialKernel(2, 0))
    @test predict(model, [2.5, 2]) == model.assignments[[2, 4]]
end

@testset "landmarks" begin
    X, truth = blobs()
    model = kernel_expectile_clust(X, 3, RBFKernel(0.01); n_landmarks = 10, seed = 1)
    @test groups(model) == groups(truth)
    @test size(model.centers) == (10, 3)

    # The Nyström residual of exactly those points, which a count from 0 would miss.
    gram, kept = kernel_matrix(RBFKernel(0.01), X), model.landmark_rows
    explained = tr(gram[:, kept] * (gram[kept, kept] \ gram[kept, :])) / tr(gram)
    @test model.approximation_error ≈ 1 - explained rtol = 1e-6
    @test occursin(r"landmarks: +10,", repr("text/plain", model))
end

@testset "the polynomial kernel's gamma" begin
    @test kernel_matrix(PolynomialKernel(2, 1, 0.1), CORNERS) ≈ (0.1CORNERS'CORNERS .+ 1) .^ 2
    @test kernel_matrix(PolynomialKernel(gamma = :auto), CORNERS) ≈ (CORNERS'CORNERS / 2 .+ 1) .^ 3
    @refuses ArgumentError PolynomialKernel(gamma = 0) "gamma"
end
