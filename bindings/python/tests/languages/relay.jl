# The Julia side of exchange.py, which describes the arguments.

using GeomExp

rows, n, d, own, paths... = ARGS
X = read!(rows, Matrix{Float64}(undef, parse(Int, d), parse(Int, n)))

save_model(own, mixture_clust(X, 3; seed = 7))
for path in paths
    model = load_model(path)
    write("$path.labels", Int32.(GeomExp.predict(model, X) .- 1))
    save_model("$path.again", model)
end
