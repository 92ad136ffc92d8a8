# A table's categories, flags and times as the library's cells: a level is its code, from 0, and a
# time is seconds.

const LEVEL_TYPES = (:binary, :ordered, :unordered)
const Text = Union{AbstractString,Symbol,AbstractChar}
const FixedPeriod = Union{Dates.Week,Dates.Day,Dates.TimePeriod}
const TIME_TYPES =
    (date = Dates.Date, datetime = Dates.DateTime, time = Dates.Time, duration = FixedPeriod)

"A column's `cells`, with what they stand for and the caller's own `values`."
struct Declared{T,V<:AbstractVector{T}} <: AbstractVector{T}
    cells::V
    type::Symbol
    levels::Union{Vector{String},Nothing}
    values::AbstractVector
end

declared(column::Declared, ::Symbol)::Declared = column
declared(column::AbstractVector, type::Symbol)::Declared = Declared(column, type, nothing, column)

Base.size(column::Declared) = size(column.cells)
Base.getindex(column::Declared, i::Int) = column.cells[begin + i - 1]

"""
`read_categories(column, sample)` is the `values`, `levels` and `is_ordered` of a categorical column
that holds `sample`, or `nothing`. The extension for DataAPI.jl has the method.
"""
function read_categories end

seconds(time::Union{Dates.Date,Dates.DateTime})::Float64 =
    seconds(Dates.DateTime(time) - Dates.DateTime(1970))
seconds(time::Dates.Time)::Float64 = seconds(time - Dates.Time(0))
seconds(time::FixedPeriod)::Float64 = Dates.toms(time) / 1000

function cells_of(cell::F, values::AbstractVector)::Vector{Union{Missing,Float64}} where {F}
    cells = Vector{Union{Missing,Float64}}(undef, length(values))
    return copyto!(cells, (value === missing ? missing : cell(value) for value in values))
end

function coded(values::AbstractVector, levels::Vector, type::Symbol)::Declared
    codes = Dict(level => code - 1.0 for (code, level) in enumerate(levels))
    names = String[string(level) for level in levels]
    return Declared(cells_of(value -> codes[value], values), type, names, values)
end

holds(column::AbstractVector, ::Type{T}) where {T} =
    eltype(column) <: Union{T,Missing} || all(value -> value isa Union{T,Missing}, column)

"A column as `Declared` cells. Plain numbers stay as they are, and so does a column of no known kind."
function read_column(@nospecialize(column::AbstractVector))::AbstractVector
    eltype(column) <: Union{AbstractFloat,Signed,Unsigned,Missing} && return column
    known = findfirst(!ismissing, column)
    known === nothing && return column
    can_tell = applicable(read_categories, column, nothing)
    found = can_tell ? read_categories(column, column[known]) : nothing
    found === nothing ||
        return coded(found.values, found.levels, found.is_ordered ? :ordered : :unordered)
    holds(column, Bool) && return declared(column, :binary)
    holds(column, Text) &&
        return coded(column, sort!(unique(skipmissing(column)); by = string), :unordered)
    type = findfirst(time -> holds(column, time), TIME_TYPES)
    return type === nothing ? column : Declared(cells_of(seconds, column), type, nothing, column)
end

"For a model that has these `fields`. A table's numbers are what they say, and never the fit's codes."
function typed_for(table::Table, fields::AbstractDict)::Table
    as_given(j, own) = haskey(fields, j) ? declared(own, :continuous) : own
    columns = (as_given(j, read_column(column)) for (j, column) in enumerate(table.columns))
    return Table(table.names, columns, "X")
end

"For a fit, with its keyword `column_types`."
typed(data, ::Nothing) = data
typed(_, _) = throw(ArgumentError("column_types needs a table, whose columns have names"))
typed(table::Table, ::Nothing)::Table = typed_for(table, Dict{Int,Nothing}())

function typed(table::Table, wanted)::Table
    wanted isa Union{NamedTuple,AbstractDict} || throw(ArgumentError(
        "column_types must give types by name, as in (zip = :unordered,), not $(brief(wanted))"))
    made = typed(table, nothing)
    for (name, word) in pairs(wanted)
        j, type = findfirst(==(string(name)), table.names), Symbol(word)
        j === nothing && throw(ArgumentError("column_types names $name, but X has no such column"))
        found = declared(made.columns[j], type)
        haskey(TIME_TYPES, found.type) && found.type !== type &&
            throw(ArgumentError("column $name holds times: convert it to make it $type"))
        type === :ordered && holds(table.columns[j], Text) &&
            throw(ArgumentError("column $name is text, which has no order: make it categorical"))
        made.columns[j] = Declared(found.cells, type, found.levels, found.values)
    end
    return made
end

function declare_types(view::Ptr{Raw.Data}, table::Table)::Nothing
    for (j, column) in enumerate(table.columns)
        column isa Declared || continue
        names, count = column.levels === nothing ? (C_NULL, 0) : (column.levels, length(column.levels))
        check(Raw.geomexp_data_set_column_type(view, j - 1, column.type, names, count))
    end
    return nothing
end
