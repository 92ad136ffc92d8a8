const PACKAGE = dirname(@__DIR__)
const ROOT = normpath(PACKAGE, "..", "..")

"A file of the repository, or `nothing` where Pkg installed the package without the rest."
function repository_file(parts...)
    isfile(joinpath(ROOT, "Cargo.toml")) && return joinpath(ROOT, parts...)
    @warn "Skipped the tests that need $(joinpath(parts...)), which only a checkout has"
    return nothing
end

"Three round groups in the plane, far apart, and their labels."
function blobs(n = 60; seed = 1)
    truth = [mod1(i, 3) for i in 1:n]
    return [0.0 20 0; 0 0 20][:, truth] .+ randn(Xoshiro(seed), 2, n), truth
end

"Points without clusters, on which the result depends on the seed."
scatter(n = 200) = [f(i) for f in (sin, i -> cos(3i)), i in 1:n]

"The corners of a wide rectangle. Two clusters cost 1."
const CORNERS = [0.0 0 6 6; 0 1 0 1]

"The partition as sorted groups of point numbers, whatever the clusters are called."
groups(labels) = sort([findall(==(label), labels) for label in unique(labels)])
groups(model::GeomExp.Model) = groups(model.assignments)

same_fit(a, b) =
    all(name -> getfield(a, name) == getfield(b, name), setdiff(fieldnames(GeomExp.Model), [:handle]))

"Test that `call` throws a `type` whose message has every one of `parts`."
macro refuses(type, call, parts...)
    return quote
        result = @test_throws $type $call
        for part in ($(parts...),)
            result isa Test.Pass && @test occursin(part, sprint(showerror, result.value))
        end
    end |> esc
end

"A new Julia process that can load the package."
julia_child(arguments...) = `$(Base.julia_cmd()) --project=$(Base.active_project()) $arguments`

function through_stream(write, read, value)
    stream = IOBuffer()
    write(stream, value)
    return read(seekstart(stream))
end
