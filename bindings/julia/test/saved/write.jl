# julia write.jl FOLDER: saves models by both routes, with what they answer, for every later version
# to open. Run it with the oldest Julia, once for each release, and never rewrite a folder.

using Dates: Date, Day
using GeomExp
using LinearAlgebra: dot
using Serialization

X = [3(i % 3) + f(i) for f in (sin, i -> cos(3i)), i in 1:24]
table = (höhe = X[1, :], weight = X[2, :])
holed = (; table..., weight = [missing; X[2, 2:end]])
raw = [sin(t / 2) * (-1)^i + cos(7i + t) / 9 for t in 1:8, i in 1:10]
wide = (; (Symbol(2000 + t) => raw[t, :] for t in 1:8)...)
long = (who = repeat('a':'j'; inner = 8), day = repeat(Date(2020) .+ Day.(1:8), 10), y = vec(raw))
dated = smooth_curves(long; id = :who, t = :day, value = :y, n_basis = 5)
named = smooth_curves(wide; n_basis = 6)

seed = 1
models = Dict(
    "kmeans" => (kmeans_clust(X', 3; dims = 1, weights = 1:24, geometry_weights = [1, 2], seed), X),
    "expectile" => (expectile_clust(X, 3; index_radius = :auto, seed), X),
    "landmarks" => (kernel_kmeans_clust(X, 3, RBFKernel(:median); n_landmarks = 6, seed), X),
    "function" => (kernel_expectile_clust(X, 3, dot; seed), X),
    "neighbors" => (kernel_kmeans_clust(X, 3, neighbors_kernel(5); seed), X),
    "components" => (kmeans_clust(table, 3; scale = :power, n_components = 1, seed), reverse(table)),
    "holes" => (expectile_clust(holed, 3; scale = :robust, missing = :allow, trim = 0.1, seed), holed),
    "mixture" => (mixture_clust(table, 2:3; weights = repeat(1:2, 12), seed), reverse(table)),
    "slim" => (slim_model(update_model(kmeans_clust(X, 3; seed), X; forgetting = 0.5)), X),
    "long" => (expectile_clust(dated, 2; seed), long),
    "smoothed" => (kmeans_clust(dated, 2; seed), dated),
    "wide" => (mixture_clust(named, 2; seed), reverse(wide)),
    "smoothed_wide" => (kmeans_clust(named, 2; seed), named),
)

cd(mkpath(only(ARGS))) do
    for (name, (model, X)) in models
        absent = name == "slim" ? [:handle, :assignments, :costs, :ids] : [:handle]
        answers = Dict(p => getproperty(model, p) for p in setdiff(propertynames(model), absent))
        serialize("$name.jls", (; model, answers, X, losses = predict_losses(model, X; dims = 2)))
        save_model("$name.geomexp", model)
    end
end
