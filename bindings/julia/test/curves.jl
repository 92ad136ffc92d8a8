grid = range(0, 1, 30)
shapes = (t -> sinpi(2t), t -> 2t^2)
truth = [mod1(i, 2) for i in 1:20]
X = [shapes[group](t) for t in grid, group in truth] .+ 0.05randn(Xoshiro(1), 30, 20)
long = (id = vec(["s$j" for _ in grid, j in 1:20]), t = repeat(grid, 20), value = vec(X))

@testset "from a grid" begin
    curves = smooth_curves(X; grid)
    @test size(curves.coefficients) == (curves.n_basis, 20) && length(curves) == 20
    # B-splines sum to 1, so their inner products sum to the length of the range.
    @test sum(curves.gram) ≈ 1
    model = expectile_clust(curves, 2; init = 1:2)
    @test model.assignments == predict(model, X) == predict(model, curves) == truth
    times = [0.2, 0.5, 0.7]
    @test evaluate_curves(model, times, :means) ≈ [f(t) for t in times, f in shapes] atol = 0.1
    @test evaluate_curves(model, times) == evaluate_curves(model, times, model.centers)
    slopes, h = evaluate_curves(curves, times; derivative = 1), 1e-6
    @test slopes ≈ (evaluate_curves(curves, times .+ h) - evaluate_curves(curves, times .- h)) / 2h
    # The noise moves one curve's slope by about 0.3, so the truth is held against a group's mean.
    @test vec(sum(slopes[:, truth .== 2]; dims = 2)) / 10 ≈ 4times atol = 0.5
    @test smooth_curves(X'; grid, dims = 1).coefficients == curves.coefficients
    @test predict(model, smooth_curves(X[1:2:end, :]; grid = grid[1:2:end], n_basis = 6)) == truth
    half = 10:2:30
    @test predict(model, X[half, :]; grid = grid[half]) == truth
    @test predict_losses(model, X[half, :]; grid = grid[half]) ==
          predict_losses(model, smooth_curves(X[half, :]; grid = grid[half], like = model))
    @test update_model(model, X[half, :]; grid = grid[half]).assignments == truth
    @refuses DimensionMismatch predict(model, X[half, :]) "grid"
    @refuses ArgumentError predict(model, curves; grid) "no grid"
    @refuses ArgumentError predict(kmeans_clust(X, 2), X; grid) "not fitted to"
    @test all(>(0.5), silhouette_widths(model, curves))
    @test groups(mixture_clust(curves, 2; seed = 1)) == groups(truth)

    holed = Matrix{Union{Float64,Missing}}(X)
    holed[1:7:end] .= missing
    @test groups(kmeans_clust(smooth_curves(holed; derivative = 1), 2)) == groups(truth)
end

@testset "a sweep of mixtures keeps to one number of components" begin
    curves, ks = smooth_curves(X; grid), 1:3
    chosen = [length(mixture_clust(curves, k; seed = 1).variance_shares) for k in ks]
    common = [mixture_clust(curves, k; n_components = sort(chosen)[2], seed = 1) for k in ks]
    sweep = sweep_k(curves, ks; method = mixture_clust, measures = (), seed = 1)
    @test sweep.objective == [model.objective for model in common]
end

@testset "from the rows of a table, whose times are matched by name" begin
    table = (; (Symbol(:at, i) => X[i, :] for i in 1:3:30)...)
    turned = table[reverse(keys(table))]
    curves = smooth_curves(table)
    @test smooth_curves(turned; like = curves).coefficients == curves.coefficients
    model = update_model(kmeans_clust(curves, 2; init = 1:2), X[1:3:30, :]')
    @test predict_losses(model, turned) == predict_losses(model, table)
    @test predict(model, turned) == truth
end

@testset "a long table gives the curves of the same grid" begin
    @test smooth_curves(long).coefficients ≈ smooth_curves(X; grid).coefficients rtol = 1e-6
end

@testset "times keep their digits" begin
    times = Microsecond.(10 .* (1:30))
    @test smooth_curves(X; grid = times).range ≈ [10, 300] / 86_400e6
end

@testset "from a long table" begin
    lines = randperm(Xoshiro(1), 600)[1:300]
    table = (subject = long.id[lines], day = Date(2024) .+ Day.(round.(Int, 290long.t[lines])),
             level = long.value[lines])
    curves = smooth_curves(table; id = :subject, t = :day, value = :level)
    model = kmeans_clust(curves, 2; seed = 1)
    labels = labels_by_id(model)
    @test model.ids == unique(table.subject)
    @test groups([labels["s$j"] for j in 1:20]) == groups(truth)
    @test size(evaluate_curves(curves, Date(2024, 3))) == (1, 20)
    @test evaluate_curves(model, [Date(2024, 3)]) == evaluate_curves(model, DateTime(2024, 3))

    for copy in (deepcopy(model), through_stream(serialize, deserialize, model))
        @test labels_by_id(copy) == labels_by_id(copy, map(reverse, table)) == labels
    end
    loaded = through_stream(save_model, load_model, model)
    @test labels_by_id(loaded, NamedTuple{(:id, :t, :value)}(values(table))) == labels
    @test predict(loaded, through_stream(serialize, deserialize, curves)) == model.assignments

    late = (subject = ["a", "b"], day = [Date(2024, 2), Date(2030)], level = [0, 0])
    @refuses ArgumentError predict(model, late) "its id is \"b\""
    @refuses ArgumentError smooth_curves(table) "id, t, value" "subject"
    @refuses ArgumentError smooth_curves(long; id = :who) "who"
    @refuses ArgumentError smooth_curves((; long..., value = long.id)) "value[1]"
    @refuses ArgumentError predict(kmeans_clust(X, 2), curves) "not fitted to"
    @refuses ArgumentError silhouette_widths(curves, truth) "model"
end

@testset "a wide table's ids are no measurements" begin
    table = (; (Symbol(2000 + i) => X[i, :] for i in 1:3:30)...)
    curves = smooth_curves((; id = 101:120, table...))
    @test curves.coefficients == smooth_curves(table).coefficients && curves.ids == 101:120
    model = kmeans_clust(smooth_curves((; table..., who = 101:120); id = :who), 2; init = 1:2)
    @test labels_by_id(model) == Dict(zip(101:120, truth))
    @test labels_by_id(model, (; who = 1:20, reverse(table)...)) == Dict(zip(1:20, truth))
    @test labels_by_id(model, smooth_curves((; id = 101:120, table...); n_basis = 5)) == labels_by_id(model)
    @refuses ArgumentError smooth_curves((; id = truth, table...)) "repeat"
    @refuses ArgumentError smooth_curves((; id = [1:19; missing], table...)) "id[20]"
end

@testset "times in other units are converted, or refused" begin
    hours = kmeans_clust(smooth_curves(X; grid = Hour.(1:30)), 2)
    for model in (hours, deepcopy(hours), through_stream(serialize, deserialize, hours))
        @test predict_losses(model, X; grid = Minute.(60:60:1800)) ≈ predict_losses(hours, X)
        @refuses ArgumentError predict(model, X[1:2, :]; grid = [0.5, 1]) "Hour" "plain numbers"
    end
    plain = through_stream(serialize, deserialize, smooth_curves(X; grid))
    @refuses ArgumentError smooth_curves(X; grid = Minute.(1:30), like = plain) "Minute"
    @refuses ArgumentError evaluate_curves(plain, Hour(1)) "Hour"
    @refuses ArgumentError predict(kmeans_clust(plain, 2), smooth_curves(X; grid = Minute.(1:30))) "Minute"
    @refuses ArgumentError predict(kmeans_clust(plain, 2), (id = [1], t = [Hour(1)], value = [0])) "Hour"
end
