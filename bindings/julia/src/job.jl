# What a call is asked to do, checked as far as Julia can before the library sees it.

"The keywords that were given. `nothing` stands for one that was not."
const Options = Dict{Symbol,Any}

given(@nospecialize(keywords))::Options =
    Options(name => value for (name, value) in pairs(keywords) if value !== nothing)

"Drawn seeds are exact as doubles, in which ranks exchange them."
const SEEDS = Int64(0):Int64(maxintfloat(Float64))-1

"2⁶⁴ over the golden ratio. It is odd, so multiplying by it loses no bits."
const SEED_MIXER = 0x9e3779b97f4a7c15 % Int64

"The library's 64 bits for a seed of any width. A `UInt64` keeps its bits, as in C."
function seed_bits(seed::Integer)::Int64
    typemin(Int64) <= seed <= typemax(UInt64) && return seed % Int64
    return (seed % Int64) ⊻ (seed_bits(seed >> 64) * SEED_MIXER)
end

"Replace `rng` by the `seed` drawn from it."
function draw_seed!(options::Options)::Options
    if haskey(options, :seed)
        haskey(options, :rng) && throw(ArgumentError("give seed or rng, not both"))
        seed = options[:seed]
        seed isa Integer && !(seed isa Bool) && (options[:seed] = seed_bits(seed))
    else
        rng = pop!(options, :rng, default_rng())
        rng isa AbstractRNG || throw(ArgumentError("rng must be an AbstractRNG, not $(brief(rng))"))
        options[:seed] = rand(rng, SEEDS)
    end
    return options
end

"A method, its options and its data: all of a fit but `k`."
struct Job{T}
    method::Symbol
    kernel::Union{Callback,Nothing}
    x::Points{T}
    weights::Points{Float64}
    dims::Int
    options::Options
end

function Job{T}(method::Symbol, data, @nospecialize(kernel), options::Options) where {T}
    dims = checked_dims(pop!(options, :dims, default_dims(data)))
    resolve_aliases!(options)
    holes = string(get(options, :missing, method in (:mixture, :auto) ? :allow : :error)) == "allow"
    data = typed(data, pop!(options, :column_types, nothing))
    x = allowing_holes(data_points(T, data, dims, 1)::Points{T}, holes)
    weights = one_each(pop!(options, :weights, nothing), "weights", x.n, "points")
    source = has_kernel(method) ? kernel_source(kernel) : nothing
    return Job{T}(method, source, x, weights, dims, draw_seed!(options))
end

"Under this, a model remembers how it was fitted, until it is saved or serialized."
const RECIPE = Symbol("the recipe")

has_kernel(method::Symbol)::Bool = method in (:kernel_kmeans, :kernel_expectile)
