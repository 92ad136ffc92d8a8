"""
    GeomExp.predict(model, X; dims = model.dims, diagonal) -> Vector{Int}

The cluster, from 1, of each point of `X`. A vector is one point, unless the model's points have one
value. A dense matrix of `Float64` or `Float32` is not copied. A table's columns are matched by name
if the model has names, and others are ignored.

With a [`PrecomputedKernel`](@ref), `X` is the `n × m` matrix of kernel values between the points of
the fit and `m` new ones. `diagonal` holds each new point's kernel value with itself, which an exact
expectile model needs.
"""
function predict(
    model::Model, X; dims::Integer = model.dims, diagonal = nothing,
)::Vector{Int}
    x = model_points(diagonal === nothing ? storage_type : Float64, model, X, dims)
    self = one_each(diagonal, "diagonal", x.n, "points")
    labels = Vector{Int32}(undef, x.n)
    x.n == 0 || guarded(x, self) do
        if diagonal !== nothing
            Raw.geomexp_predict_precomputed(model.handle, x, x.n, x.d, self, labels, x.n)
        elseif x isa Points{Float32}
            Raw.geomexp_predict_f32(model.handle, x, x.n, x.d, labels, x.n)
        else
            Raw.geomexp_predict(model.handle, x, x.n, x.d, labels, x.n)
        end
    end
    return labels .+ 1
end

"""
    predict_losses(model, X; dims = model.dims, diagonal) -> Matrix{Float64}

The cost of each point of `X` in each cluster: `k × n`, or `n × k` under `dims = 1`. Costs are
squared distances for the k-means methods, and expectile losses for the others. The arguments are
those of [`GeomExp.predict`](@ref).
"""
function predict_losses(
    model::Model, X; dims::Integer = model.dims, diagonal = nothing,
)::Matrix{Float64}
    x = model_points(Float64, model, X, dims)
    self = one_each(diagonal, "diagonal", x.n, "points")
    losses = Matrix{Float64}(undef, nclusters(model), x.n)
    x.n == 0 || guarded(x, self) do
        if diagonal !== nothing
            Raw.geomexp_predict_losses_precomputed(
                model.handle, x, x.n, x.d, self, losses, length(losses))
        else
            Raw.geomexp_predict_losses(model.handle, x, x.n, x.d, losses, length(losses))
        end
    end
    return oriented(losses, dims)
end
