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
    return nothing
end

Base.show(io::IO, kernel::FunctionKernel) =
    print(io, "FunctionKernel(", kernel.f, kernel.pairwise ? ")" : "; pairwise = false)")
