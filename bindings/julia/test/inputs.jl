"A vector or matrix whose indices start at -1 and 10."
struct Shifted{T,N} <: AbstractArray{T,N}
    parent::Array{T,N}
end
Base.size(A::Shifted) = size(A.parent)
Base.axes(A::Shifted) =
    map((n, first) -> Base.IdentityUnitRange(first:first+n-1), size(A), (-1, 10)[1:ndims(A)])
Base.getindex(A::Shifted{T,1}, i::Int) where {T} = A.parent[i + 2]
Base.getindex(A::Shifted{T,2}, i::Int, j::Int) where {T} = A.parent[i + 2, j - 9]

@testset "arrays as users hold them" begin
    dense = expectile_clust(CORNERS, 2; seed = 1)
    padded = [CORNERS CORNERS; CORNERS CORNERS]
    @testset "$(typeof(X))" for X in Any[
        Int.(CORNERS), Rational.(CORNERS), Matrix{Any}(CORNERS),
        Matrix{Union{Missing,Float64}}(CORNERS), view(padded, 3:4, 5:8),
        view([CORNERS CORNERS], :, 5:8), view(reverse(CORNERS), 2:-1:1, 4:-1:1),
        permutedims(CORNERS)', Shifted(CORNERS), Float16.(CORNERS), big.(CORNERS),
        PermutedDimsArray(permutedims(CORNERS), (2, 1)),
        reinterpret(reshape, Float64, Tuple.(eachcol(CORNERS))),
    ]
        @test same_fit(expectile_clust(X, 2; seed = 1), dense)
        @test predict(dense, X) == dense.assignments
    end

    single = expectile_clust(Float32.(CORNERS), 2; seed = 1)
    @test single.assignments == dense.assignments == predict(dense, Float32.(CORNERS))
    @test single.centers ≈ dense.centers
    rounded = Float32.(scatter())
    @test same_fit(expectile_clust(rounded, 4; seed = 1), expectile_clust(1.0rounded, 4; seed = 1))
    @test groups(kernel_kmeans_clust(Float32.(CORNERS), 2, LinearKernel())) == [[1, 2], [3, 4]]
    @test groups(kmeans_clust([true, false, true], 2)) == [[1, 3], [2]]
    flags = scatter(30) .> 0
    @test same_fit(expectile_clust(flags, 2; seed = 1), expectile_clust(1.0flags, 2; seed = 1))
    @test kmeans_clust([1, 3, 50], 1; weights = [true, true, false]).centers == [2;;]
    @test kmeans_clust(Shifted([1, 2, 3]), 1; weights = Shifted([3, 2, 1])).centers ≈ [5 / 3;;]
    @test kmeans_clust(1:3, 1; weights = 3:-1:1).centers ≈ [5 / 3;;]
end

@testset "cells of $T" for T in (UInt8, Int8, Float16)
    X = T.(round.(10 .* (scatter() .- (T === UInt8 ? minimum(scatter()) : 0))))
    @test GeomExp.Points{GeomExp.storage_type(X)}(X, "X", 2).owner === X
    model = kmeans_clust(X, 4; seed = 1, effort = :quick)
    @test same_fit(model, kmeans_clust(Float64.(X), 4; seed = 1, effort = :quick))
    @test predict(model, X) == model.assignments == predict(model, permutedims(X); dims = 1)
    @test same_fit(update_model(model, X), update_model(model, Float64.(X)))
end

@testset "points as rows" begin
    X, _ = blobs()
    options = (seed = 1, geometry_weights = [1, 2])
    start, directions = X[:, 1:3], [1 0 -1; 0 1 0]
    columns = expectile_clust(X, 3; init_centers = start, index_directions = directions, options...)
    for table in (permutedims(X), X')
        rows = expectile_clust(
            table, 3; dims = 1, init_centers = start', index_directions = directions', options...)
        @test rows.assignments == columns.assignments == predict(rows, table)
        @test (rows.centers, rows.indices) == (columns.centers', columns.indices')
        @test predict_losses(rows, table) == predict_losses(columns, X)'
        @test predict(rows, X; dims = 2) == predict(columns, table; dims = 1)
    end
    @refuses ArgumentError kmeans_clust(X, 3; dims = 3) "dims"
    @refuses DimensionMismatch predict(columns, X') "60" "2" "dims"
end

@testset "dense data is not copied" begin
    # Few points with many values each, so that a copy would dwarf the result.
    wide = rand(Xoshiro(1), 200, 1000)
    for (X, dims) in ((wide, 2), (Float32.(wide), 2), (view(wide, :, 2:1000), 2), (wide', 1))
        fit_and_predict() = predict(kmeans_clust(X, 2; dims, n_init = 1, max_iter = 1), X)
        fit_and_predict()
        @test @allocated(fit_and_predict()) < length(X) * sizeof(eltype(X)) / 4
    end
end

@testset "a bad value is named by the caller's indices" begin
    model = kmeans_clust(CORNERS, 2)
    @testset "$bad" for bad in (NaN, -Inf, missing, "text")
        X = Matrix{promote_type(Float64, typeof(bad))}(CORNERS)
        X[2, 3] = bad
        @refuses ArgumentError kmeans_clust(X, 2) "X[2, 3] is $(repr(bad))"
        @refuses ArgumentError predict(model, X) "X[2, 3]"
    end
    X = copy(CORNERS)
    X[2, 3] = NaN
    @refuses ArgumentError kmeans_clust(Float32.(X), 2) "X[2, 3]"
    @refuses ArgumentError kmeans_clust(X', 2; dims = 1) "X[3, 2]"
    @refuses ArgumentError kmeans_clust(view(X, :, 2:4), 2) "X[2, 2]"
    @refuses ArgumentError kmeans_clust(Shifted(X), 2) "X[0, 12]"
    @refuses ArgumentError kmeans_clust([1, 2, missing, 9], 2) "X[3] is missing"
    @refuses ArgumentError kmeans_clust(CORNERS, 2; weights = [1, missing, 1, 1]) "weights[2]"
    @refuses ArgumentError kmeans_clust(CORNERS, 2; init_centers = X[:, 2:3]) "init_centers[2, 2]"
    @refuses ArgumentError kernel_matrix(LinearKernel(), CORNERS, X) "Y[2, 3]"
    @refuses ArgumentError predict_losses(model, X) "X[2, 3]"
    @refuses ArgumentError expectile_loss(CORNERS, [0, missing], [0, 0]) "center[2]"
    @refuses ArgumentError quadrature_weights([0, missing, 1]) "grid[2]"
    @refuses ArgumentError median_distance(X) "X[2, 3]"
    @refuses ArgumentError silhouette_widths(X, [1, 1, 2, 2]) "X[2, 3]"
end

@testset "shapes" begin
    model = kmeans_clust(CORNERS, 2; init_rows = [1, 3])
    @test predict(model, [5, 0]) == [2]
    @test predict(kmeans_clust([0, 10], 2; init_rows = 1:2), [9, 1, 8]) == [2, 1, 2]
    @test predict(model, zeros(2, 0)) == Int[]
    @test size(predict_losses(model, zeros(2, 0))) == (2, 0)
    @refuses DimensionMismatch predict(model, [1, 2, 3]) "3" "2"
    @refuses DimensionMismatch kmeans_clust(CORNERS, 2; weights = [1, 1]) "weights" "2" "4"
    @refuses DimensionMismatch kmeans_clust(CORNERS, 2; init_centers = ones(3, 2)) "init_centers"
    @refuses DimensionMismatch kmeans_clust(CORNERS, 2; geometry_weights = ones(3)) "geometry_w"
    @refuses DimensionMismatch median_distance(CORNERS; geometry_gram = ones(2, 1)) "2×1"
    @refuses DimensionMismatch kernel_matrix(LinearKernel(), CORNERS, ones(3, 2)) "Y"
    @refuses DimensionMismatch expectile_loss(CORNERS, [0, 0], [0]) "index"
    @test_throws DimensionMismatch kmeans_clust(zeros(2, 0), 1)
    @test_throws DimensionMismatch kmeans_clust(zeros(0, 3), 1)
end

@testset "Bool data is 0 and 1" begin
    bits = scatter(30) .> 0
    plain = kmeans_clust(Float64.(bits), 3; seed = 1)
    for X in (bits, Matrix(bits), permutedims(bits)', Matrix{Union{Bool,Missing}}(bits))
        @test same_fit(kmeans_clust(X, 3; seed = 1), plain)
        @test predict(plain, X) == plain.assignments
    end
    @test kmeans_clust([true, false, true], 2; weights = [true, true, false]).wcounts == [1, 1]
end
