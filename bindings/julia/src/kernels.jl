"""
    GeomExp.Kernel

The supertype of [`LinearKernel`](@ref), [`RBFKernel`](@ref), [`PolynomialKernel`](@ref),
[`MaternKernel`](@ref), [`NeighborsKernel`](@ref), [`PrecomputedKernel`](@ref) and
[`FunctionKernel`](@ref).
"""
abstract type Kernel end

Base.broadcastable(kernel::Kernel) = Ref(kernel)

"A number, or `:median` to take it from the data."
const Bandwidth = Union{Float64,Symbol}

"""
    LinearKernel()

`⟨x, y⟩`.
"""
struct LinearKernel <: Kernel end

"""
    RBFKernel(gamma)
    RBFKernel(; gamma = 1)

`exp(-gamma * |x - y|²)`. With `gamma = :median` it is `1 / (2 median_distance(X)²)`, for the `X` of
the fit.
"""
struct RBFKernel <: Kernel
    gamma::Bandwidth
    RBFKernel(gamma) = validated(new(bandwidth(gamma, "gamma")))
end

RBFKernel(; gamma = 1) = RBFKernel(gamma)

"""
    PolynomialKernel(degree, coef0 = 1, gamma = 1)
    PolynomialKernel(; degree = 3, coef0 = 1, gamma = 1)

`(gamma * ⟨x, y⟩ + coef0)^degree`. `gamma = :auto` is 1 over the number of features.
"""
struct PolynomialKernel <: Kernel
    degree::Int
    coef0::Float64
    gamma::Union{Float64,Symbol}
    function PolynomialKernel(degree::Real, coef0::Real = 1, gamma = 1)
        gamma === :auto || gamma isa Real && gamma > 0 ||
            throw(ArgumentError("gamma must be a positive number or :auto, not $(brief(gamma))"))
        scale = gamma === :auto ? gamma : Float64(gamma)
        return validated(new(whole_number(Int32, degree, "degree"), coef0, scale))
    end
end

PolynomialKernel(; degree::Real = 3, coef0::Real = 1, gamma = 1) =
    PolynomialKernel(degree, coef0, gamma)

"""
    MaternKernel(nu, lengthscale = 1)
    MaternKernel(; nu = 1.5, lengthscale = 1)

The Matérn kernel of smoothness `nu > 0`, which may be `Inf`. With `lengthscale = :median` it is
`median_distance(X)`, for the `X` of the fit.
"""
struct MaternKernel <: Kernel
    nu::Float64
    lengthscale::Bandwidth
    MaternKernel(nu::Real, lengthscale = 1) =
        validated(new(nu, bandwidth(lengthscale, "lengthscale")))
end

MaternKernel(; nu::Real = 1.5, lengthscale = 1) = MaternKernel(nu, lengthscale)

"""
    NeighborsKernel(n_neighbors)

What [`neighbors_kernel`](@ref) returns.
"""
struct NeighborsKernel <: Kernel
    n_neighbors::Union{Int,Nothing}
    NeighborsKernel(::Nothing = nothing) = new(nothing)
    function NeighborsKernel(n_neighbors)
        count = whole_number(Int, n_neighbors, "n_neighbors")
        return validated(new(checked_count(count, "n_neighbors", 1)))
    end
end

"""
    neighbors_kernel(n_neighbors)
    neighbors_kernel(; n_neighbors = nothing)

A kernel built from each point's nearest neighbours, which finds rings, spirals and chains without
tuning. It has values only within a fit, which makes no `n × n` matrix. A jump after the `j`-th of
the model's `eigenvalues` suggests `k = j`.
"""
neighbors_kernel(n_neighbors)::NeighborsKernel = NeighborsKernel(n_neighbors)
neighbors_kernel(; n_neighbors = nothing)::NeighborsKernel = NeighborsKernel(n_neighbors)

"""
    PrecomputedKernel()

A fit takes the `n × n` Gram matrix in place of `X`. [`GeomExp.predict`](@ref) takes the `n × m`
kernel values between those points and `m` new ones.
"""
struct PrecomputedKernel <: Kernel end

"""
    FunctionKernel(f; pairwise = true)

`f(x, y)` is the kernel's value for two vectors. With `pairwise = false`, `f(X, Y)` takes a `d × n`
and a `d × m` matrix, whatever `dims` is, and returns the `n × m` values. A bare function can stand
for `FunctionKernel(f)` wherever a kernel is wanted.

`f` must be symmetric and positive semi-definite. It runs in the calling task.
"""
struct FunctionKernel{F} <: Kernel
    f::F
    pairwise::Bool
end

FunctionKernel(f; pairwise::Bool = true) = FunctionKernel(f, pairwise)

"""
    kernel_matrix(kernel, X, Y = X; dims = 2, geometry_weights, geometry_gram) -> Matrix{Float64}

The matrix whose entry `[i, j]` is the kernel's value for point `i` of `X` and point `j` of `Y`.
A `:median` bandwidth comes from `X`.
"""
function kernel_matrix(
    kernel, X, Y = nothing;
    dims::Integer = 2, geometry_weights = nothing, geometry_gram = nothing,
)::Matrix{Float64}
    x = read_points(Float64, X, "X", dims)
    y = Y === nothing ? ABSENT : read_points(Float64, Y, "Y", dims, x.d, column_names(x.source))
    Y === nothing || require_dimension(y, x.d, "X")
    n_y = Y === nothing ? x.n : y.n
    weights, gram = geometry(x.d, geometry_weights, geometry_gram)
    values = Matrix{Float64}(undef, n_y, x.n)
    with_kernel(kernel_source(kernel)) do handle
        guarded(x, y, weights, gram) do
            Raw.geomexp_kernel_matrix_geometry(
                handle, x, x.n, y, n_y, x.d, weights, gram, values, length(values))
        end
    end
    return Y === nothing ? values : permutedims(values)
end

bandwidth(value::Real, ::String)::Bandwidth = Float64(value)
function bandwidth(value, name::String)::Bandwidth
    value in (:median, "median") ||
        throw(ArgumentError("$name must be a number or :median, not $(brief(value))"))
    return :median
end

function validated(kernel::K)::K where {K<:Kernel}
    with_kernel(Returns(nothing), kernel_source(kernel))
    return kernel
end

function evaluate(kernel::FunctionKernel, X::Matrix{Float64}, Y::Matrix{Float64})::Matrix{Float64}
    (; f, pairwise) = kernel
    values = pairwise ? [f(x, y) for x in eachcol(X), y in eachcol(Y)] : f(X, Y)
    require_result(values, (size(X, 2), size(Y, 2)), "the kernel function")
    return values
end

"A kernel as the library takes it. Whatever is made from it must keep this object alive."
kernel_source(kernel::Kernel)::Callback = Callback(kernel)
function kernel_source(f)::Callback
    (f isa Type || isempty(methods(f))) && throw(ArgumentError(
        "kernel must be a kernel such as RBFKernel(), or a function, not $(brief(f))"))
    return Callback(FunctionKernel(f))
end

"Run `body` on a native kernel, and free it."
function with_kernel(body::F, source::Callback) where {F}
    handle = Ref{Ptr{Raw.Kernel}}(C_NULL)
    GC.@preserve source try
        check(new_kernel(source.payload, source, handle)::Raw.Status)
        return body(handle[])
    finally
        Raw.geomexp_kernel_free(handle[])
    end
end

new_kernel(::LinearKernel, ::Callback, out::Ref) = Raw.geomexp_kernel_linear(out)
new_kernel(::PrecomputedKernel, ::Callback, out::Ref) = Raw.geomexp_kernel_precomputed(out)
new_kernel(::FunctionKernel, user::Callback, out::Ref) =
    Raw.geomexp_kernel_callback(kernel_pointer(), user, out)
new_kernel(kernel::NeighborsKernel, ::Callback, out::Ref) =
    Raw.geomexp_kernel_neighbors(something(kernel.n_neighbors, 0), out)
new_kernel(kernel::PolynomialKernel, ::Callback, out::Ref) = Raw.geomexp_kernel_polynomial_scaled(
    kernel.degree, kernel.gamma === :auto ? 0 : kernel.gamma, kernel.coef0, out)
new_kernel(kernel::RBFKernel, ::Callback, out::Ref) =
    kernel.gamma === :median ? Raw.geomexp_kernel_rbf_median(out) :
    Raw.geomexp_kernel_rbf(kernel.gamma, out)
new_kernel(kernel::MaternKernel, ::Callback, out::Ref) =
    kernel.lengthscale === :median ? Raw.geomexp_kernel_matern_median(kernel.nu, out) :
    Raw.geomexp_kernel_matern(kernel.nu, kernel.lengthscale, out)
