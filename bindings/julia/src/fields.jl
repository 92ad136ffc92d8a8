# A model's cells as what they stand for: levels, flags and times.

"A column of a fit. `codes` stand for its levels, which have `names` unless they are numbers."
struct Field
    type::Symbol
    codes::Vector{Float64}
    names::Vector{String}
end

const NUMBERS = Field(:continuous, Float64[], String[])

function column_types(model::Model)::Vector{Symbol}
    words = read_texts(Raw.geomexp_model_column_types, model.handle)
    return isempty(words) ? fill(:continuous, model.n_features) : Symbol.(words)
end

"The columns that are not plain numbers."
function fields_of(model::Model)::Dict{Int,Field}
    return remembered(model.handle, Symbol("the fields")) do
        codes(j) = has_result(model.handle, :level_codes) ?
                   model.level_codes[model.level_columns .== j] : Float64[]
        Dict{Int,Field}(
            j => Field(type, codes(j), read_texts(Raw.geomexp_model_levels, model.handle, j - 1))
            for (j, type) in enumerate(column_types(model)) if !(type in (:continuous, :count)))
    end
end

"Whether some column's cells would mean nothing to the user as numbers."
is_mixed(model::Model)::Bool =
    any(field -> !isempty(field.names) || isempty(field.codes), values(fields_of(model)))

function value_of(field::Field, cell::Float64)
    (; type, codes, names) = field
    isempty(names) || return names[searchsortedfirst(codes, cell)]
    type === :binary && codes == [0, 1] && return cell > 0.5
    haskey(TIME_TYPES, type) || return cell
    type === :date && return Dates.Date(1970) + Dates.Day(round(Int, cell / 86400))
    elapsed = Dates.Millisecond(round(Int, 1000cell))
    type === :duration && return elapsed
    return (type === :time ? Dates.Time(0) : Dates.DateTime(1970)) + elapsed
end

column_key(model::Model, j::Int)::String = isempty(model.column_names) ? "x$j" : model.column_names[j]

"Points of the model's cells, one to a column, as a named tuple of what those stand for."
function typed_table(model::Model, cells::AbstractMatrix{Float64})::NamedTuple
    column(j) = [value_of(get(fields_of(model), j, NUMBERS), cell) for cell in cells[j, :]]
    return (; (Symbol(column_key(model, j)) => column(j) for j in axes(cells, 1))...)
end

function prototypes(model::Model)::NamedTuple
    has_kernel(model.method) && throw(ArgumentError("a kernel model's centres have no columns"))
    return typed_table(model, oriented(getfield(model, :centers), model.dims))
end

function level_shares(model::Model)::Dict{String,Dict{Any,Vector{Float64}}}
    columns = model.level_columns
    shares = read_numbers(model.handle, :level_shares, length(columns), nclusters(model))
    return Dict(
        column_key(model, j) => Dict(
            value_of(field, code) => shares[at, :]
            for (code, at) in zip(field.codes, findall(==(j), columns)))
        for (j, field) in fields_of(model) if !isempty(field.codes))
end

"A `value` that fills a hole, in the type of another in its column."
like(::Any, value) = value
like(::Symbol, value::String) = Symbol(value)
like(::AbstractChar, value::String) = length(value) == 1 ? only(value) : value
like(::T, value::String) where {T<:Real} = something(tryparse(T, lowercase(value)), value)
like(::AbstractString, value::Real) = string(isinteger(value) && !(value isa Bool) ? Int(value) : value)
like(::Dates.Date, value::Dates.DateTime) = Dates.Date(round(value, Dates.Day))
like(::Dates.DateTime, value::Dates.Date) = Dates.DateTime(value)
like(::T, value::Dates.Millisecond) where {T<:FixedPeriod} = round(value, T)

is_hole(value)::Bool = value === missing || value isa AbstractFloat && isnan(value)

"A column of new data with its holes taken from `cells`. Its own values stay, seen in the fit or not."
function filled_column(field::Field, given::AbstractVector, cells::Vector{Float64})::Vector
    known = findfirst(!is_hole, given)
    sample = known === nothing ? nothing : given[known]
    filled(own, cell) = is_hole(own) ? like(sample, value_of(field, cell)) : own
    return [filled(own, cell) for (own, cell) in zip(given, cells)]
end

"""
    unseen_levels(model, X) -> Dict{String,Int}

For each column that has levels, how many rows of `X` have one that the fit did not see. Such a level
counts as a hole.
"""
function unseen_levels(model::Model, X; dims::Integer = model.dims)::Dict{String,Int}
    x, counts = model_points(storage_type, model, X, dims), Vector{Csize_t}(undef, model.n_features)
    on_points(Raw.geomexp_count_unseen_levels, model, x, nothing, 0, counts, length(counts))
    return Dict(
        column_key(model, j) => counts[j] for (j, field) in fields_of(model) if !isempty(field.codes))
end
