# Clustering.jl's keywords and other spellings, in the library's words.

const INIT_ALIASES = (kmpp = "kmeans++", rand = "random")
"What `false` and `true` stand for."
const SWITCHES = (
    scale = (:none, :standard), missing = (:error, :allow), sampling = (:none, :auto),
    lean = (:none, :fitted),
)
const DISPLAY_LEVELS = (:none, :final, :iter)

"The points that a seeding algorithm of Clustering.jl starts from. Its extension has the methods."
function seed_points end

"The `geometry_weights` of a metric from Distances.jl. The extension for Clustering.jl has the methods."
function metric_weights end

function rename!(options::Options, alias::Symbol, name::Symbol, value = options[alias])::Nothing
    haskey(options, name) && throw(ArgumentError("give $alias or $name, not both"))
    delete!(options, alias)
    options[name] = value
    return nothing
end

"Replace the aliases that need neither the points nor `k`."
function resolve_aliases!(options::Options)::Options
    haskey(options, :maxiter) && rename!(options, :maxiter, :max_iter)
    for (name, choices) in pairs(SWITCHES)
        get(options, name, nothing) isa Bool && (options[name] = choices[options[name] + 1])
    end
    init = get(options, :init, nothing)
    init isa AbstractVector && rename!(options, :init, :init_rows)
    init isa Symbol && (options[:init] = get(INIT_ALIASES, init, init))

    distance = pop!(options, :distance, nothing)
    if distance !== nothing
        applicable(metric_weights, distance) || throw(ArgumentError(
            "distance must be SqEuclidean() or WeightedSqEuclidean(w), with Clustering.jl loaded, " *
            "not $(brief(distance)); see geometry_gram and the kernel methods"))
        weights = metric_weights(distance)
        weights === nothing || rename!(options, :distance, :geometry_weights, weights)
    end
    return options
end

seeding(init) = init === :kmcen ? Val(init) : init

"Whether the job has an `init` that only Clustering.jl can carry out."
has_own_seeding(job::Job)::Bool =
    applicable(seed_points, seeding(get(job.options, :init, nothing)), job.x, 1, Int64(0))

"The job's options, with such an `init` replaced by the points that it picks."
function seeded_options(job::Job, k::Int)::Options
    options, x = copy(job.options), job.x
    init = get(options, :init, nothing)
    if !has_own_seeding(job)
        init === :kmcen && throw(ArgumentError("init = :kmcen needs `using Clustering`"))
        return options
    end
    x.holes && throw(ArgumentError(
        "init = $(brief(init)) cannot handle holes: use :kmpp or :rand with missing = :allow"))
    haskey(options, :ranks) && throw(ArgumentError(
        "init = $(brief(init)) would see only this rank's points: use :kmpp or :rand"))
    rename!(options, :init, :init_rows, seed_points(seeding(init), x, k, options[:seed]))
    return options
end

function check_display(@nospecialize(display))::Nothing
    display in DISPLAY_LEVELS ||
        throw(ArgumentError("display must be one of $DISPLAY_LEVELS, not $(brief(display))"))
    return nothing
end
