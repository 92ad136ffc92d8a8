"Sparse matrices as data. They stay in their own arrays."
module GeomExpSparseArraysExt

using GeomExp: GeomExp, Points, Raw
using LinearAlgebra: Adjoint, Transpose
using SparseArrays

"The types that the library reads where they lie."
const Element = Union{Float64,Float32,Float16,Int64,Int32,Int8,UInt8}
const Index = Union{Int32,Int64,UInt32,UInt64}

const Plain = SparseMatrixCSC{<:Real}
const Turned = Union{Adjoint{<:Real,<:Plain},Transpose{<:Real,<:Plain}}
const Part = SubArray{<:Real,2,<:Plain}

readable(X::SparseMatrixCSC{<:Element,<:Index}) = X
readable(X::Plain) = SparseMatrixCSC{Float64,Int}(X)
readable(X::Part) = readable(parent(X)[parentindices(X)...])
readable(X::Turned) = transpose(readable(parent(X)))

compressed(X::Plain) = X
compressed(X::Turned) = parent(X)

# The owner has a column for each point. There is no pointer, so no call can take it for a dense matrix.
function GeomExp.data_points(::Type{T}, X::Union{Plain,Turned,Part}, dims::Integer, ::Int) where {T}
    source = readable(X)
    owner = GeomExp.checked_dims(dims) == 2 ? source : transpose(source)
    return Points{T}(C_NULL, owner, size(owner)..., "X", source)
end

function GeomExp.open_view(owner::Union{Plain,Turned}, x::Points, view::Ref)
    X = compressed(owner)
    element, index_type = map(GeomExp.element_name, (eltype(X), eltype(rowvals(X))))
    count = min(length(nonzeros(X)), length(rowvals(X)))
    return Raw.geomexp_data_new_sparse(
        nonzeros(X), element, rowvals(X), X.colptr, index_type, count, x.n, x.d,
        owner isa Plain ? "csr" : "csc", 1, view)
end

GeomExp.some_points(owner::Union{Plain,Turned}, ::Points, kept::Vector{Int}) =
    GeomExp.data_points(Float64, sparse(owner)[:, kept], 2, 1)

# The library names the point and the feature itself.
GeomExp.require_finite(::Union{Plain,Turned}, ::String, ::Bool) = nothing

end
