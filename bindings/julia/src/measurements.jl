# Raw curves, wide or long, in the form that the library reads.

"Dates become days since 1970, and periods days, as in every language."
as_time(time::Dates.Date) = Dates.value(time - Dates.Date(1970))
as_time(time::Dates.DateTime) = as_time(time - Dates.DateTime(1970))
as_time(time::Dates.Time) = as_time(time - Dates.Time(0))
as_time(time::Union{Dates.Week,Dates.Day,Dates.TimePeriod}) = time / Dates.Day(1)
as_time(time) = time

function read_times(times, name::String)::Vector{Float64}
    numbers = [as_time(time) for time in (times isa Union{AbstractVector,Tuple} ? times : (times,))]
    require_finite(numbers, name)
    return packed_copy(Float64, numbers)
end

"The type of `Period` that times are in: `Day` for dates, and none for plain numbers."
time_unit(times::Union{AbstractVector,Tuple})::String = isempty(times) ? "" : time_unit(first(times))
time_unit(time::Dates.Period)::String = string(nameof(typeof(time)))
time_unit(::Union{Dates.Date,Dates.DateTime})::String = "Day"
time_unit(::Dates.Time)::String = "Time"
time_unit(_)::String = ""

"Periods become days, but nobody knows what plain numbers count. `nothing` is an unknown unit."
function check_time_unit(given::Union{String,Nothing}, learned::Union{String,Nothing})::Nothing
    units = (given, learned)
    "" in units && !(units ⊆ ("", "Day", nothing)) || return nothing
    told = map(unit -> isempty(unit) ? "plain numbers" : "of type $unit", units)
    throw(ArgumentError("these times are $(told[1]), but those of the first curves were $(told[2])"))
end

"The columns of a long table that hold the id, the time and the value."
const LongColumns = NTuple{3,String}
const LONG_COLUMNS = ("id", "t", "value")

"A table this narrow is more likely long, with other names, than curves of so few points."
const NARROW_TABLE = 4

"A curve for each point of `data`. Without a grid, the times are the smoother's, or 1 to `d`."
struct Wide
    data::Any
    dims::Int
    grid::Union{Vector{Float64},Nothing}
end

"A line for each measurement. `curve` is a position in `ids`, from 0."
struct Long
    ids::Vector
    curve::Vector{Int32}
    t::Vector{Float64}
    value::Vector{Float64}
end

"Curves come in the order in which their ids first appear."
function Long(id::AbstractVector, t::AbstractVector, value::AbstractVector, names::LongColumns)
    length(id) == length(t) == length(value) || throw(DimensionMismatch(
        "$(join(names, ", ")) have $(join(length.((id, t, value)), ", ")) values, but must be alike"))
    codes = label_codes(id, names[1])
    ids = Vector{eltype(id)}(undef, isempty(codes) ? 0 : maximum(codes) + 1)
    for (code, label) in zip(codes, id)
        ids[code + 1] = label
    end
    require_finite(value, names[3], true)
    return Long(ids, codes, read_times(t, names[2]), packed_copy(Float64, value))
end

is_long(data, columns::LongColumns)::Bool = data isa Table && columns ⊆ data.names

"A wide table without its column `id`, and that column or `nothing`."
function split_ids(data, id::String)::Tuple{Any,Union{AbstractVector,Nothing}}
    data isa Table && id in data.names || return data, nothing
    ids, others = only(matched(data, [id], "X").columns), data.names .!= id
    allunique(label_codes(ids, id)) || throw(ArgumentError(
        "the ids in column $id repeat: name a long table's columns with the keywords id, t and value"))
    return Table(data.names[others], data.columns[others], "X"), collect(ids)
end

function measurements(data, grid, columns::LongColumns, dims::Integer)::Union{Wide,Long}
    if grid === nothing && data isa Table
        is_long(data, columns) && return Long(matched(data, [columns...], "X").columns..., columns)
        length(data.names) <= NARROW_TABLE && throw(ArgumentError(
            "a long table needs the columns $(join(columns, ", ")), not $(join(data.names, ", ")): " *
            "name yours with the keywords id, t and value of smooth_curves, or give a grid"))
    end
    return Wide(data, checked_dims(dims), grid === nothing ? nothing : read_times(grid, "grid"))
end
