# julia write.jl FOLDER: saves models by both routes, with what they answer, for every later version
# to open. Run it once with each version that changes a format, and never rewrite a folder.

using GeomExp
using LinearAlgebra: dot
using Serialization

X = [3(i % 3) + f(i) for f in (sin, i -> cos(3i)), i in 1:24]
models = Dict(
    "kmeans" => kmeans_clust(X', 3; dims = 1, weights = 1:24, geometry_weights = [1, 2], seed = 1),
    "expectile" => expectile_clust(X, 3; index_radius = :auto, seed = 1),
    "landmarks" => kernel_kmeans_clust(X, 3, RBFKernel(:median); n_landmarks = 6, seed = 1),
    "function" => kernel_expectile_clust(X, 3, dot; seed = 1),
)

cd(mkpath(only(ARGS))) do
    for (name, model) in models
        fields = setdiff(fieldnames(GeomExp.Model), [:handle])
        answers = Dict(field => getfield(model, field) for field in fields)
        serialize("$name.jls", (; model, answers, X, losses = predict_losses(model, X; dims = 2)))
        save_model("$name.geomexp", model)
    end
end
