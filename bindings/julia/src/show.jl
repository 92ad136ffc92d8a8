const METHOD_TITLES = (
    kmeans = "k-means",
    expectile = "geometric expectile clustering",
    kernel_kmeans = "kernel k-means",
    kernel_expectile = "kernel geometric expectile clustering",
    mixture = "expectile mixture",
)

n_outliers(model::Model)::Int = has_result(model.handle, :n_outliers) ? model.n_outliers : 0
n_points(model::Model)::Int = sum(model.counts) + n_outliers(model)

percent(share::Float64)::String = "$(round(100share; sigdigits = 3))%"
counted(count::Int, thing::String)::String = count == 1 ? "1 $thing" : "$count $(thing)s"

function Base.show(io::IO, model::Model)
    print(io, "GeomExp.Model(", METHOD_TITLES[model.method], ", ")
    print(io, counted(length(model.counts), "cluster"), " of ")
    return print(io, counted(n_points(model), "point"), is_slim(model) ? ", slim)" : ")")
end

function Base.show(io::IO, ::MIME"text/plain", model::Model)
    show(io, model)
    get(io, :compact, false) === true && return nothing
    line(label, parts...) = print(io, "\n  ", rpad(label * ":", 14), parts...)

    line("counts", brief(model.counts))
    line("objective", brief(model.objective))
    line("iterations", model.iterations, model.converged ? ", converged" : ", not converged")
    if is_expectile(model.method)
        tried = length(model.radius_profile.radius)
        line("index radius", brief(model.index_radius), tried > 0 ? ", chosen from $tried" : "")
    end
    model.bandwidth > 0 && line("bandwidth", brief(model.bandwidth))
    if !isempty(model.landmark_rows)
        error = brief(model.approximation_error)
        line("landmarks", length(model.landmark_rows), ", approximation error ", error)
    end
    has(name) = has_result(model.handle, name)
    has(:n_outliers) && line("outliers", model.n_outliers, ", with label 0")
    has(:variance_kept) && line(
        "components", length(model.variance_shares), ", with ", percent(model.variance_kept),
        " of the variance")
    has(:shares) && line("shares", brief(model.shares))
    has(:bic) && line("likelihood", "log ", brief(model.log_likelihood), ", BIC ", brief(model.bic))
    has(:k_profile) && length(model.k_profile.k) > 1 &&
        line("k", "chosen from ", join(extrema(model.k_profile.k), " to "))
    has(:eigenvalues) && line("eigenvalues", brief(model.eigenvalues))
    for write in (Raw.geomexp_model_choices, Raw.geomexp_model_advice)
        foreach(text -> print(io, "\n  ", text), read_texts(write, model.handle, "julia"))
    end
    print_columns(io, "Means", model, :cluster_means)
    print_levels(io, model)
    return nothing
end

"A result with a value for each cluster and feature, under the names of the first features that are no category."
function print_columns(io::IO, title::String, model::Model, result::Symbol)::Nothing
    has_result(model.handle, result) && model_smoother(model) === nothing || return nothing
    fields, values = fields_of(model), read_numbers(model.handle, result, model.n_features, nclusters(model))
    field(j) = get(fields, j, NUMBERS)
    numbers = filter(j -> isempty(field(j).codes), 1:model.n_features)
    isempty(numbers) && return nothing
    text(j, value) = isnan(value) || field(j) === NUMBERS ? cell_text(value) :
                     result === :cluster_sds ? cell_text(value) * " s" : string(value_of(field(j), value))
    some = length(numbers) > MOST_SHOWN ? ", $MOST_SHOWN of $(length(numbers)) columns" : ""
    return print_by_cluster(io, title * some, model, [
        String[column_key(model, j); text.(j, values[j, :])] for j in first(numbers, MOST_SHOWN)])
end

function print_levels(io::IO, model::Model)::Nothing
    has_result(model.handle, :level_shares) || return nothing
    for j in first(unique(model.level_columns), MOST_SHOWN)
        name, field = column_key(model, j), fields_of(model)[j]
        shares = model.level_shares[name]
        levels = sort!([value_of(field, code) for code in field.codes]; by = level -> -sum(shares[level]))
        print_by_cluster(io, "Shares of $name", model, [
            String[string(level); cell_text.(round.(shares[level]; digits = 2))]
            for level in first(levels, MOST_SHOWN)])
    end
    return nothing
end

"More clusters would fill the screen."
const MOST_CLUSTERS_SHOWN = 20

function print_by_cluster(io::IO, title::String, model::Model, columns::Vector{Vector{String}})::Nothing
    k = min(nclusters(model), MOST_CLUSTERS_SHOWN)
    print(io, "\n\n", title, k < nclusters(model) ? ", in the first $k clusters:\n" : ":\n")
    return print_grid(io, [[String[""; string.(1:k)]]; first.(columns, k + 1)])
end

"""
    summary(model)
    summary(model, X; keywords...)

Text to print, as R's `summary` has it: what the model's display says, each cluster's size, loss and
standard deviations, and any candidates. Given data, also what [`describe_clusters`](@ref) finds in them.
"""
function Base.summary(model::Model)
    io = IOBuffer()
    show(io, MIME"text/plain"(), model)
    print_columns(io, "Standard deviations", model, :cluster_sds)
    totals = (size = model.counts, weight = model.wcounts, loss = model.cluster_costs)
    print_by_cluster(io, "Clusters", model, [String[String(name); cell_text.(own)] for (name, own) in pairs(totals)])
    if has_result(model.handle, :candidates)
        print(io, "\n\nCandidates:\n")
        print_table(io, model.candidates)
    end
    return Docs.Text(String(take!(io)))
end

Base.summary(model::Model, X; keywords...) =
    Docs.Text(string(summary(model), "\n\n", repr("text/plain", describe_clusters(model, X; keywords...))))

Base.show(io::IO, kernel::FunctionKernel) =
    print(io, "FunctionKernel(", kernel.f, kernel.pairwise ? ")" : "; pairwise = false)")
