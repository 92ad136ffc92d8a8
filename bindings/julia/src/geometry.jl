# Distances and losses that need no fit.

"The keywords `geometry_weights` and `geometry_gram`, for points of `d` values."
function geometry(d::Int, weights, gram)::NTuple{2,Points{Float64}}
    gram isa Union{AbstractMatrix,Nothing} ||
        throw(ArgumentError("geometry_gram must be a $d×$d matrix, not $(summary(gram))"))
    gram === nothing || size(gram) == (d, d) || throw(DimensionMismatch(
        "geometry_gram is $(join(size(gram), '×')), but points have $d values"))
    return (
        one_each(weights, "geometry_weights", d, "values per point"),
        gram === nothing ? ABSENT : Points{Float64}(gram, "geometry_gram", 2),
    )
end

"""
    quadrature_weights(grid) -> Vector{Float64}

Trapezoid weights for a strictly rising `grid`. As `geometry_weights` they make the distance between
two curves sampled on that grid their L² distance.
"""
function quadrature_weights(grid::AbstractVector)::Vector{Float64}
    nodes = Points{Float64}(grid, "grid", 2)
    weights = Vector{Float64}(undef, nodes.n)
    check(Raw.geomexp_quadrature_weights(nodes, nodes.n, weights, nodes.n), nodes)
    return weights
end

"""
    median_distance(X; dims = 2, geometry_weights, geometry_gram) -> Float64

The median of the non-zero distances between the points of `X`: the scale that `RBFKernel(:median)`
and `MaternKernel(nu, :median)` use.
"""
function median_distance(
    X; dims::Integer = 2, geometry_weights = nothing, geometry_gram = nothing,
)::Float64
    x = read_points(Float64, X, "X", dims)
    weights, gram = geometry(x.d, geometry_weights, geometry_gram)
    median = Ref{Float64}()
    check(Raw.geomexp_median_distance(x, x.n, x.d, weights, gram, median), x, weights, gram)
    return median[]
end

"""
    expectile_loss(X, center, index; dims = 2, geometry_weights, geometry_gram) -> Vector{Float64}

The loss `|t| (|t| + ⟨index, t⟩) / 2` of each point `x` of `X`, where `t = x - center`.
`center` and `index` are vectors of `d` values, and the norm of `index` is under 1.
"""
function expectile_loss(
    X, center::AbstractVector, index::AbstractVector;
    dims::Integer = 2, geometry_weights = nothing, geometry_gram = nothing,
)::Vector{Float64}
    x = read_points(Float64, X, "X", dims, length(center))
    c = one_each(center, "center", x.d, "values per point")
    u = one_each(index, "index", x.d, "values per point")
    weights, gram = geometry(x.d, geometry_weights, geometry_gram)
    losses = Vector{Float64}(undef, x.n)
    status = Raw.geomexp_expectile_loss(x, x.n, x.d, c, u, weights, gram, losses, x.n)
    check(status, x, c, u, weights, gram)
    return losses
end
