# Tables as text.

const MOST_SHOWN = 8

cell_text(value::AbstractFloat, digits::Int = 4)::String =
    isnan(value) ? "" :
    abs(value) < 1e9 && (isinteger(value) || abs(value) >= 1e3) ? string(round(Int, value)) :
    string(round(value; sigdigits = digits))
cell_text(value)::String = string(value)

"Each of `columns` is its heading and then its cells. The first is set to the left, and the rest to the right."
function print_grid(io::IO, columns::Vector{Vector{String}})::Nothing
    widths = [maximum(textwidth, column) for column in columns]
    for i in eachindex(columns[1])
        cells = ((j == 1 ? rpad : lpad)(columns[j][i], widths[j]) for j in eachindex(columns))
        print(io, i == 1 ? "" : "\n", rstrip(join(cells, "  ")))
    end
    return nothing
end

"Columns that hold nothing are left out."
function print_table(io::IO, @nospecialize(table::NamedTuple))::Nothing
    columns = [String[String(name); map(cell_text, column)] for (name, column) in pairs(table)]
    return print_grid(io, filter(column -> column === columns[1] || any(!isempty, column[2:end]), columns))
end

# Only this package makes tuples with these names.
Base.show(io::IO, ::MIME"text/plain", table::Candidates) = print_table(io, table)
