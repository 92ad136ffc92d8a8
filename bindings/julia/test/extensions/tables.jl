using Tables: Tables

X = scatter(40)
columns = (a = X[1, :], b = 3X[2, :])
model = expectile_clust(columns, 3; seed = 1)
@testset "$(nameof(typeof(table)))" for table in (
    Tables.rowtable(columns), Tables.table(Tables.matrix(columns); header = [:a, :b]),
    Tables.dictcolumntable(columns), Tables.dictrowtable(columns),
)
    fitted = expectile_clust(table, 3; seed = 1)
    @test groups(fitted) == groups(model)
    @test sort(fitted.column_names) == ["a", "b"]
    @test predict(model, table) == model.assignments
end

reordered = [(note = "point", b = row.b, a = row.a) for row in Tables.rowtable(columns)]
@test StatsAPI.predict(model, reordered) == model.assignments
@test predict(model, Dict("b" => columns.b, "a" => columns.a)) == model.assignments
@test groups(expectile_clust(reordered, 3; seed = 1, scale = :none)) == groups(model)
@test kmeans_clust(Any[0, 1, 10], 2).totalcost == 0.5
@test Tables.columnnames(Tables.columns(sweep_k(columns, 2:3; measures = ())))[1] === :k
@test first(Tables.rowtable(describe_clusters(model, columns))).cluster == 1

# What CategoricalArrays.jl gives through DataAPI.jl.
struct Level{ordered}
    name::String
end
struct Categories{ordered} <: AbstractVector{Level{ordered}}
    names::Vector{String}
    levels::Vector{String}
end
Base.size(column::Categories) = size(column.names)
Base.getindex(column::Categories{ordered}, i::Int) where {ordered} = Level{ordered}(column.names[i])
Base.:<(a::Level{true}, b::Level{true}) = a.name < b.name
Base.:<(::Level{false}, ::Level{false}) = throw(ArgumentError("unordered"))
Tables.DataAPI.unwrap(level::Level) = level.name
Tables.DataAPI.levels(column::Categories) = column.levels

@testset "a categorical column keeps its order" begin
    sizes, order = repeat(["small", "large", "middle"], 4), ["small", "middle", "large", "unused"]
    ordered = kmeans_clust((; size = Categories{true}(sizes, order)), 1)
    @test ordered.column_types == [:ordered] && ordered.prototypes.size == ["middle"]
    unordered = kmeans_clust((; size = Categories{false}(sizes, order)), 3; seed = 1)
    @test unordered.column_types == [:unordered]
    @test predict(unordered, (; size = sizes)) == unordered.assignments
end
