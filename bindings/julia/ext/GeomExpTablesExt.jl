"Any Tables.jl source as data, and a description as one."
module GeomExpTablesExt

using GeomExp: GeomExp
using Tables: Tables

function GeomExp.read_table(X, name::String)
    Tables.istable(X) || return nothing
    source = Tables.columns(X)
    names = collect(Symbol, Tables.columnnames(source))
    columns = (Tables.getcolumn(source, column) for column in names)
    return GeomExp.Table(names, (c isa AbstractVector ? c : collect(c) for c in columns), name)
end

Tables.istable(::Type{GeomExp.Description}) = true
Tables.columnaccess(::Type{GeomExp.Description}) = true
Tables.columns(described::GeomExp.Description) = described.table

end
