function customers(n = 120)
    side = [isodd(i) for i in 1:n]
    return (
        spend = 10 .* side .+ sin.(1:n),
        plan = [side[i] ? "gold" : i % 4 == 0 ? "basic" : "free" for i in 1:n],
        loyal = side,
        joined = Date(2020) .+ Day.(400 .* side .+ (1:n) .% 17),
        wait = Minute.((1:n) .% 7),
    ), side
end

@testset "a table with text, flags and times" begin
    table, side = customers()
    @testset "$method" for method in (mixture_clust, kmeans_clust)
        model = method(table, 2; seed = 1, missing = :allow)
        gold, other = model.assignments[1:2]
        @test groups(model) == groups(side)
        @test model.column_types == [:continuous, :unordered, :binary, :date, :duration]
        @test model.level_shares["plan"]["gold"][[gold, other]] == [1, 0]
        @test model.level_shares["plan"]["free"][other] == 0.5
        @test model.prototypes.plan[gold] == "gold" && model.prototypes.loyal[gold]
        @test year(model.prototypes.joined[gold]) == 2021

        recast = merge(table, (
            plan = Symbol.(table.plan), joined = DateTime.(table.joined), wait = Second.(table.wait)))
        loaded = through_stream(save_model, load_model, model)
        @test predict_losses(loaded, recast; dims = 1) == predict_losses(model, table)

        new = merge(map(column -> column[1:2], table), (plan = [missing, "trial"], joined = [missing, Date(2020)]))
        @test predict(model, new) == [gold, other]
        @test unseen_levels(model, new) == Dict("plan" => 1, "loyal" => 0)
        filled = fill_missing(model, new)
        @test filled.plan == ["gold", "trial"] && year.(filled.joined::Vector{Date}) == [2021, 2020]
    end
    model = mixture_clust(table, 2; seed = 1)
    drawn = draw_points(model, 50; seed = 1)
    @test drawn.points.plan ⊆ table.plan && eltype(drawn.points.joined) == Date
    @test predict(model, drawn.points) == drawn.assignments
    @test vec(predict_probabilities(model, map(_ -> [missing], table))) ≈ model.shares
    @refuses ArgumentError predict(model, merge(table, (joined = table.spend,))) "\"joined\"" "dates"
    @refuses ArgumentError mixture_clust((; table..., id = string.(1:120)), 2) "\"id\"" "leave it out"
end

@testset "the caller overrules a type" begin
    table = (zip = repeat([10, 11, 90], 4),)
    model = kmeans_clust(table, 3; column_types = (zip = :unordered,))
    @test sort(collect(keys(model.level_shares["zip"]))) == [10, 11, 90]
    @test predict(model, (zip = ["90", "10"],)) == model.assignments[[3, 1]]
    @refuses ArgumentError kmeans_clust(table, 2; column_types = (town = :count,)) "town"
    @refuses ArgumentError kmeans_clust((a = ["x", "y"],), 2; column_types = (a = :ordered,)) "no order"
end
