# Julia has no JSON reader, but this file is a TOML inline table once `:` is `=`.
read_cases(path) = TOML.parse("cases = " * replace(read(path, String), "\": " => "\" = "))["cases"]

"The oracle's list of rows as a matrix with a column per point."
as_columns(rows::Vector) = first(rows) isa Vector ? Float64.(stack(rows)) : Float64.(rows)
as_columns(value) = value

function oracle_kernel(description)
    types = Dict("linear" => LinearKernel, "rbf" => RBFKernel, "polynomial" => PolynomialKernel,
                 "matern" => MaternKernel)
    parameters = (Symbol(name) => value for (name, value) in description if name != "name")
    return types[description["name"]](; parameters...)
end

cases_path = repository_file("reference", "cases.json")
cases_path === nothing || let cases = read_cases(cases_path), X = as_columns(cases["x"])
    @testset "fit $number, $(case["method"])" for (number, case) in enumerate(cases["fits"])
        options = Dict{Symbol,Any}(Symbol(key) => as_columns(v) for (key, v) in case["options"])
        kernel = haskey(options, :kernel) ? (oracle_kernel(pop!(options, :kernel)),) : ()
        method = getfield(GeomExp, Symbol(case["method"], "_clust"))
        model = method(X, 3, kernel...; init_rows = cases["init_rows"] .+ 1, options...)

        expected = case["expected"]
        # Under the linear kernel many weights on the points give one vector.
        vectors(weights) = kernel isa Tuple{LinearKernel} ? X * weights : weights
        @test model.method == Symbol(case["method"])
        @test model.assignments == expected["labels"] .+ 1
        @test model.objective ≈ expected["objective"] rtol = 1e-8
        @test vectors(model.centers) ≈ vectors(as_columns(expected["centers"])) rtol = 1e-7
        @test predict(model, X) == model.assignments
        if haskey(expected, "indices")
            @test vectors(model.indices) ≈ vectors(as_columns(expected["indices"])) rtol = 1e-7
            @test model.iterations == expected["n_iter"]
            @test model.converged == expected["converged"]
        end
    end

    @testset "Matérn values" begin
        for (nu, distance, value) in cases["matern"]
            @test only(kernel_matrix(MaternKernel(nu), [0.0], [distance])) ≈ value rtol = 1e-9
        end
    end
end

@testset "closed forms" begin
    weighted = kmeans_clust([0, 1, 10, 11, 500], 2; weights = [3, 1, 1, 1, 0], init_rows = [1, 3])
    @test weighted.centers ≈ [0.25 10.5]
    @test weighted.totalcost == weighted.objective ≈ 1.25
    @test assignments(weighted) == [1, 1, 2, 2, 2]
    @test counts(weighted) == [2, 3]
    @test wcounts(weighted) == [4, 2]
    @test weighted.costs ≈ [0.25, 0.75, 0.5, 0.5, 489.5] .^ 2
    @test weighted.cluster_costs ≈ [0.75, 0.5]

    capped = kmeans_clust([0, 2, 3, 10, 11], 2; init_centers = [0, 2], max_iter = 1)
    @test capped.centers ≈ [0 6.5]
    @test (capped.totalcost, capped.iterations, capped.converged) == (45.5, 1, false)

    @test kmeans_clust(CORNERS, 2; init_centers = [3 3; 0 1]).totalcost ≈ 36
    @test kmeans_clust(CORNERS, 2).totalcost ≈ 1

    # The expectile at level 3/4 of 0, 3 and 6.
    leaning = expectile_clust([0, 3, 6], 1; index_directions = [1], rtol = 0)
    @test only(leaning.centers) ≈ 4.2 rtol = 1e-6
    @test leaning.totalcost ≈ 3 * leaning.objective ≈ (4.2^2 + 1.2^2 + 3 * 1.8^2) / 4

    @test expectile_loss([3 -3; 4 -4], [0, 0], [0.3, 0.4]) ≈ [18.75, 6.25]
    @test expectile_loss([1, 1], [0, 0], [0, 0]; geometry_weights = [2, 6]) ≈ [4]
    @test expectile_loss([1, 1], [0, 0], [0, 0]; geometry_gram = [2 1; 1 2]) ≈ [3]
    @test quadrature_weights([0, 1, 3]) == [0.5, 1.5, 1]
    @test quadrature_weights(0:0.5:1) == [0.25, 0.5, 0.25]
    @test median_distance([5, 5, 5, 5, 5, 8]) == 3
    @test median_distance([0 1; 0 1]; geometry_weights = [9, 16]) ≈ 5
end
