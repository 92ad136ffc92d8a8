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
@refuses ArgumentError kmeans_clust(reordered, 2) "X[1, :note]"
@test kmeans_clust(Any[0, 1, 10], 2).totalcost == 0.5
@test Tables.columnnames(Tables.columns(sweep_k(columns, 2:3; measures = ())))[1] === :k
