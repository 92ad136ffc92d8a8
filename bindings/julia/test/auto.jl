shown(value) = repr("text/plain", value)

@testset "the winner is an ordinary model" begin
    angles = range(0, 2π; length = 200)
    X = repeat([1, 4], 100)' .* [cos.(angles)'; sin.(angles)']
    model = auto_clust(X, 2; seed = 1)
    @test model.method === :kernel_kmeans && adjusted_rand_index(model, repeat([1, 2], 100)) == 1
    @test predict(deepcopy(model), X) == model.assignments
    @test occursin("Chose the neighbour graph", shown(model))
    @test model.candidates.candidate[1] == "mixture" && count(model.candidates.chosen) == 1
    @test startswith(shown(model.candidates), "candidate")
end

@testset "a table is described, weighed and scored" begin
    side, noise = repeat([0, 1], 100), randn(Xoshiro(1), 200, 3)
    table = (
        noise = 1e6 .* noise[:, 1], size = [missing; (20 .* side .+ noise[:, 2])[2:end]],
        kind = ["plain", "fancy"][side .+ 1])
    model = auto_clust(table; seed = 1)
    @test adjusted_rand_index(model, side) == 1
    @test occursin(r"Means:\n +noise +size", shown(model)) && occursin("Shares of kind", shown(model))

    described = describe_clusters(model, (; table..., outcome = side .+ noise[:, 3]))
    @test unique(described.column)[3:4] == ["outcome", "noise"]
    fancy = findall(isequal("fancy"), described.level)
    @test described.share[fancy] == (model.assignments[2] == 1 ? [1, 0] : [0, 1])
    @test occursin("kind = fancy (100% against 50%)", string(summary(model, table)))

    new = (noise = [0.0, 0.0], size = [missing, -15.0], kind = ["plain", "plain"])
    @test (typicality(model, new) .< 0.01) == [false, true] && argmax(blame(model, new)[2, :]) == 2

    found = evidence(kmeans_clust(table, 2; missing = :allow, seed = 1), table)
    @test found.has_structure && found.cluster_stability == [1, 1]
    @test occursin("show more structure", shown(found))
    @refuses ArgumentError evidence(deepcopy(model), table) "keywords"
end

@testset "a sweep is a table, and can suggest one cluster" begin
    sweep = sweep_k(exp.(randn(Xoshiro(1), 2, 200)), 1:3; method = kmeans_clust, measures = [:silhouette], seed = 1)
    @test suggested_k(sweep) == (k = 1, rule = :evidence)
    lines = split(shown(sweep), '\n')
    @test split(lines[1])[1:3] == ["k", "objective", "silhouette"] && lines[5] == "Suggested k: 1, by evidence"
end
