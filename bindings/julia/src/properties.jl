# Results beyond a model's fields. Those are frozen, because `serialize` stores a struct by position
# and old files must go on opening.

"The library's names of the results that are fields under another name, or sizes of fields."
const FIELD_RESULTS = (
    :labels, :row_losses, :sizes, :cluster_weights, :cluster_losses, :n_iter, :n_rows, :n_columns,
    :n_clusters, :center_width, :n_landmarks, :n_radii,
)

function further_results(model::Model)::Vector{ResultInfo}
    is_further(info) = !hasfield(Model, info.name) && !(info.name in FIELD_RESULTS)
    return filter(is_further, list_results(model.handle))
end

Base.propertynames(model::Model, ::Bool = false) = (
    fieldnames(Model)..., :column_names, :column_types, :ids,
    (has_kernel(model.method) || !is_mixed(model) ? () : (:prototypes,))...,
    (info.name for info in further_results(model))...,
)

is_slim(model::Model)::Bool = !has_result(model.handle, :labels)

@inline function Base.getproperty(model::Model, name::Symbol)
    if name === :assignments || name === :costs
        isempty(getfield(model, name)) && require_rows(model, name)
    end
    name in PARAMETERS && (getfield(model, :handle).exposed = true)
    hasfield(Model, name) && return getfield(model, name)
    name === :ids && return get(() -> eachindex(model.assignments), model.handle.notes, :ids)
    name === :column_names && return further_result(model, name)::Vector{String}
    return further_result(model, name)
end

function require_rows(model::Model, name::Symbol)::Nothing
    is_slim(model) && throw(ArgumentError(
        "this model is slim, so it has no $name for the points of its fit: use predict"))
    return nothing
end

"Read once, so that `model.name[i]` in a loop copies nothing."
function further_result(model::Model, name::Symbol)
    handle = getfield(model, :handle)
    return remembered(handle, name) do
        name === :column_names && return read_texts(Raw.geomexp_model_column_names, handle)
        name === :column_types && return column_types(model)
        name === :prototypes && return prototypes(model)
        name === :level_shares && has_result(handle, name) && return level_shares(model)
        listed = further_results(model)
        position = findfirst(info -> info.name === name, listed)
        position === nothing && throw(ArgumentError(
            "this $(is_slim(model) ? "slim " : "")model has no result named $name: " *
            "see propertynames(model)"))
        read_result(handle, listed[position], model.dims)
    end
end

"These are copies of what the library's model holds, so a change to them would not reach a prediction."
const PARAMETERS = (:centers, :indices, :shares, :scatters)

function require_unedited(model::Model)::Nothing
    (; handle, dims) = model
    handle.exposed || return nothing
    originals = remembered(handle, Symbol("the parameters")) do
        Pair{Symbol,Array{Float64}}[
            info.name => read_result(handle, info, dims)
            for info in list_results(handle) if info.name in PARAMETERS]
    end::Vector{Pair{Symbol,Array{Float64}}}
    for (name, original) in originals
        shown = getproperty(model, name)::Array{Float64}
        same_bits(shown, original) && continue
        # What a later release works out of a serialized model may differ in its last digits.
        isapprox(shown, original; rtol = 1e-12) || throw(ArgumentError(
            "model.$name was changed, but the fit was not: for other centres, use model_from_centers"))
    end
    return nothing
end

"Several times as fast as `==`, which would cost a prediction of one point more than all else."
same_bits(a::Array{Float64}, b::Array{Float64})::Bool =
    length(a) == length(b) &&
    iszero(@ccall memcmp(a::Ptr{Float64}, b::Ptr{Float64}, sizeof(a)::Csize_t)::Cint)
