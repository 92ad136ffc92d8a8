const METHOD_TITLES = (
    kmeans = "k-means",
    expectile = "geometric expectile clustering",
    kernel_kmeans = "kernel k-means",
    kernel_expectile = "kernel geometric expectile clustering",
)

counted(count::Int, thing::String)::String = count == 1 ? "1 $thing" : "$count $(thing)s"

function Base.show(io::IO, model::Model)
    print(io, "GeomExp.Model(", METHOD_TITLES[model.method], ", ")
    print(io, counted(length(model.counts), "cluster"), " of ")
    return print(io, counted(length(model.assignments), "point"), ")")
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
    return nothing
end

Base.show(io::IO, kernel::FunctionKernel) =
    print(io, "FunctionKernel(", kernel.f, kernel.pairwise ? ")" : "; pairwise = false)")
