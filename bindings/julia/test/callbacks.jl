struct Trouble <: Exception
    tag::Vector{Int}
end

@testset "an index function" begin
    X, _ = blobs()
    directions = [1.0 0 -1; 0 1 0]
    options = (init_rows = 1:3, index_radius = 0.4, solver = :published)
    fixed = expectile_clust(X, 3; index_directions = directions, options...)

    @testset "dims = $dims" for dims in (2, 1)
        layout = dims == 2 ? identity : permutedims
        calls = []
        function strategy(arguments...)
            push!(calls, arguments)
            return layout(last(arguments) * directions)
        end
        model = expectile_clust(
            layout(X), 3; dims, index_function = strategy, index_initial = strategy, options...)
        @test model.centers ≈ layout(fixed.centers)
        @test model.indices ≈ layout(fixed.indices)

        # The arguments were kept past the fit, so they must have been copies.
        points, labels, centers, _, radius = first(calls)
        @test (points, centers, radius) == (layout(X), layout(X[:, 1:3]), 0.4)
        @test labels == fixed.assignments
        @test last(calls)[4] ≈ layout(0.4 * directions)
    end

    fit(f) = expectile_clust(X, 3; index_function = f, options...)
    @test iszero(fit((_, _, _, indices, _) -> indices).indices)
    @refuses DimensionMismatch fit((_...) -> zeros(3, 2)) "index_function" "2×3"
    @refuses DimensionMismatch fit((_...) -> nothing) "index_function"
    @refuses ArgumentError fit((_...) -> fill(NaN, 2, 3)) "index_function's result[1, 1]"
    @refuses GeomExp.LibraryError fit((_...) -> ones(2, 3)) "norm"
    @refuses ArgumentError expectile_clust(X, 3; index_initial = identity) "index_function"
end

@testset "rules for ties and empty clusters, with dims = $dims" for dims in (2, 1)
    layout = dims == 2 ? identity : permutedims
    last_of_equals(costs) = [findlast(==(minimum(c)), c) for c in eachslice(costs; dims)]
    between(method; options...) = method(layout([0.0 1 2]), 2; dims, init_rows = [1, 3], options...)
    for method in (kmeans_clust, expectile_clust)
        @test between(method).assignments == [1, 1, 2]
        @test between(method; tie_function = last_of_equals).assignments == [1, 2, 2]
    end
    @refuses DimensionMismatch between(kmeans_clust; tie_function = _ -> [1]) "3 clusters"
    @refuses ArgumentError between(kmeans_clust; tie_function = _ -> [1, 2, 3]) "from 1 to 2"

    X, start = [0.0 1 150 151 300 301; 5 7 5 7 5 7; 0 0 0 0 0 0], [150.0 -9000; 6 6; 0 0]
    stranded(f) =
        kmeans_clust(layout(X), 2; dims, init_centers = layout(start), empty_cluster_function = f)
    to_point(i) = function (points, assignments, centers, indices)
        @test (points, assignments, centers) == (layout(X), fill(1, 6), layout(start))
        return layout([start[:, 1] X[:, i]]), indices
    end
    @test stranded(to_point(1)).assignments == [2, 2, 1, 1, 1, 1]
    @test stranded(to_point(6)).assignments == [1, 1, 1, 1, 2, 2]
    @refuses ArgumentError stranded((_, _, centers, _) -> centers) "(centers, indices)"
    @refuses DimensionMismatch stranded((_, _, c, u) -> (c', u)) "empty_cluster_function"
    @refuses ArgumentError mixture_clust(X, 2; tie_function = last_of_equals) "tie callback"
end

@testset "a kernel function that misbehaves" begin
    @refuses ArgumentError kernel_kmeans_clust(CORNERS, 2, (x, y) -> NaN) "kernel function"
    @refuses ArgumentError kernel_kmeans_clust(CORNERS, 2, (x, y) -> "one") "\"one\""
    @refuses DimensionMismatch kernel_matrix(
        FunctionKernel((X, Y) -> Y'X; pairwise = false), CORNERS, [1, 2]) "kernel function"
    X = copy(CORNERS)
    vandal = FunctionKernel((A, B) -> (values = A'B; A .= 0; values); pairwise = false)
    @test kernel_kmeans_clust(X, 2, vandal).totalcost ≈ 1
    @test X == CORNERS
end

@testset "an exception comes back as itself" begin
    X, truth = blobs()
    trouble = Trouble([1])
    fail(_...) = throw(trouble)
    armed, sums = Ref(false), Ref(0)
    model = kernel_kmeans_clust(X, 3, (x, y) -> armed[] ? fail() : dot(x, y))
    armed[] = true
    for call in (
        () -> kmeans_clust(X, 3; progress = fail),
        () -> expectile_clust(X, 3; index_function = fail),
        () -> expectile_clust(X, 3; index_function = (a...) -> a[4], index_initial = fail),
        () -> kmeans_clust(X, 3; tie_function = fail),
        () -> kmeans_clust(X, 3; init_rows = [1, 1, 2], empty_cluster_function = fail),
        () -> kernel_expectile_clust(X, 3, fail),
        () -> kernel_matrix(fail, X),
        () -> kmeans_clust(X, 3; ranks = GeomExp.Ranks(_ -> (sums[] += 1) > 3 && fail(), 0, 1)),
        () -> predict(model, X),
        () -> silhouette_widths(model, X),
        () -> davies_bouldin(model, X),
        () -> stability(X, 3; progress = fail),
        () -> kmeans_clust(X, 3; progress = _ -> kernel_matrix(fail, X)),
    )
        @test (@test_throws Trouble call()).value === trouble
    end
    armed[] = false
    @test predict(model, X) == model.assignments
    @test groups(kmeans_clust(X, 3)) == groups(truth)
end

@testset "a callback may collect garbage, yield and call the library" begin
    X, _ = blobs()
    busy = Ref(3)
    function meddle()
        (busy[] -= 1) < 0 && return
        GC.gc(false)
        yield()
        @test_throws ArgumentError kmeans_clust(CORNERS, 9)
        @test kmeans_clust(CORNERS, 2).totalcost ≈ 1
    end
    calm = kernel_expectile_clust(X, 3, dot; seed = 1)
    @test same_fit(kernel_expectile_clust(X, 3, (x, y) -> (meddle(); dot(x, y)); seed = 1), calm)
    busy[] = 3
    @test same_fit(kernel_expectile_clust(X, 3, dot; seed = 1, progress = _ -> meddle()), calm)
end

@testset "progress" begin
    X = scatter()
    for call in (
        progress -> expectile_clust(X, 4; progress),
        progress -> sweep_k(X, 2:3; n_fits = 2, progress),
    )
        fractions = Float64[]
        call(fraction -> push!(fractions, fraction))
        @test issorted(fractions) && 0 <= first(fractions) < last(fractions) <= 1
    end

    stream = IOBuffer()
    foreach(GeomExp.ProgressBar(stream, 0), [0.5, 0.501, 1.0])
    @test String(take!(stream)) == "\r[$("="^15)$(" "^15)]  50%\r[$("="^30)] 100%"
    GeomExp.ProgressBar(stream, 3600)(0.5)
    @test isempty(take!(stream))

    # The kernel makes the fit outlast the bar's delay.
    slow = Ref(true)
    dawdle(x, y) = (slow[] && sleep(GeomExp.BAR_DELAY + 0.05); slow[] = false; dot(x, y))
    mktemp() do path, file
        redirect_stderr(() -> kernel_kmeans_clust(CORNERS, 2, dawdle; progress = true), file)
        flush(file)
        @test occursin(r"^\r\[.*%\n$", read(path, String))
    end
end
