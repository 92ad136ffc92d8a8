# A job as a native clusterer. The library owns the table of options, so only what the caller gave
# is passed on, and a keyword that is not handled here goes to it by name.

"Run `body` on a native clusterer, and free it."
function with_clusterer(body::F, job::Job, k::Integer, progress::Callback) where {F}
    handle = Ref{Ptr{Raw.Clusterer}}(C_NULL)
    callbacks = [progress]
    GC.@preserve job callbacks try
        clusters = checked_count(k, "k", 1)
        new_clusterer(job.method, clusters, job.kernel, handle)
        check(Raw.geomexp_clusterer_set_progress(handle[], progress_pointer(), progress))
        options = seeded_options(job, clusters)
        job.x.source isa Curves &&
            check(Raw.geomexp_clusterer_set_smoother(handle[], job.x.source.smoother))
        configure(handle[], options, job.x, job.dims, callbacks)
        return body(handle[])
    finally
        Raw.geomexp_clusterer_free(handle[])
    end
end

function new_clusterer(
    method::Symbol, k::Int, kernel::Union{Callback,Nothing}, out::Ref{Ptr{Raw.Clusterer}},
)::Nothing
    method === :kmeans && return check(Raw.geomexp_kmeans_new(k, out))
    method === :expectile && return check(Raw.geomexp_expectile_new(k, out))
    method === :auto && return check(Raw.geomexp_auto_new(k, out))
    method === :mixture && return check(Raw.geomexp_mixture_new(k, out))
    new = method === :kernel_kmeans ? Raw.geomexp_kernel_kmeans_new :
          Raw.geomexp_kernel_expectile_new
    return with_kernel(handle -> check(new(k, handle, out)), kernel::Callback)
end

"Set `options`, which are used up. What the library will call back is added to `callbacks`."
function configure(
    handle::Ptr{Raw.Clusterer}, options::Options, x::Points, dims::Int, callbacks::Vector{Callback},
)::Nothing
    take(name) = pop!(options, name, nothing)
    keep(payload) = last(push!(callbacks, Callback(payload)))

    rules = Rules(
        take(:index_function), take(:index_initial), take(:tie_function),
        take(:empty_cluster_function), dims)
    if rules.index_function !== nothing
        initial = rules.index_initial === nothing ? C_NULL : index_initial_pointer()
        check(Raw.geomexp_clusterer_set_index_callback(
            handle, index_function_pointer(), initial, keep(rules)))
    elseif rules.index_initial !== nothing
        throw(ArgumentError("index_initial needs index_function"))
    end
    rules.tie_function === nothing ||
        check(Raw.geomexp_clusterer_set_tie_callback(handle, tie_pointer(), keep(rules)))
    rules.empty_cluster_function === nothing || check(
        Raw.geomexp_clusterer_set_empty_cluster_callback(handle, empty_cluster_pointer(), keep(rules)))

    ranks = take(:ranks)
    if ranks !== nothing
        check(Raw.geomexp_clusterer_set_ranks(
            handle, ranks.rank, ranks.size, sum_pointer(), keep(ranks.sum!)))
    end

    haskey(options, :init_rows) && set_init_rows(handle, take(:init_rows))

    if get(options, :index_radius, nothing) isa Union{Symbol,AbstractString}
        haskey(options, :index_radius_rule) && throw(ArgumentError(
            "index_radius names a rule, so index_radius_rule cannot be given too"))
        options[:index_radius_rule] = take(:index_radius)
    end

    for (name, value) in options
        set_option(handle, String(name), value, x, dims)
    end
    return nothing
end

function set_init_rows(handle::Ptr{Raw.Clusterer}, @nospecialize(numbers))::Nothing
    numbers isa Union{AbstractVector,Tuple,Integer} || throw(ArgumentError(
        "init_rows must be a vector of point numbers, not $(brief(numbers))"))
    rows = Csize_t[]
    for row in numbers
        push!(rows, checked_count(whole_number(Int, row, "init_rows"), "init_rows", 1) - 1)
    end
    return check(Raw.geomexp_clusterer_set_init_rows(handle, rows, length(rows)))
end

function set_option(
    handle::Ptr{Raw.Clusterer}, name::String, @nospecialize(value), x::Points, dims::Int,
)::Nothing
    refuse(wanted) = throw(ArgumentError("$name must be $wanted, not $(brief(value))"))
    type = Ref{Int32}()
    check(Raw.geomexp_option_type(name, type))
    if type[] == Raw.GEOMEXP_OPTION_INT
        check(Raw.geomexp_clusterer_set_int(handle, name, whole_number(Int64, value, name)))
    elseif type[] == Raw.GEOMEXP_OPTION_DOUBLE
        value isa Real || refuse("a real number")
        check(Raw.geomexp_clusterer_set_double(handle, name, Float64(value)::Float64))
    elseif type[] == Raw.GEOMEXP_OPTION_STRING
        value isa Union{Symbol,AbstractString} || refuse("a symbol or a string")
        check(Raw.geomexp_clusterer_set_string(handle, name, String(value)::String))
    else
        points = read_points(Float64, value, name, dims, x.d, column_names(x.source))
        require_dimension(points, x.d, "X")
        check(Raw.geomexp_clusterer_set_matrix(handle, name, points, points.n, points.d), points)
    end
    return nothing
end
