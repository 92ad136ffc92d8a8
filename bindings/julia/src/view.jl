"""
Run `call`, a library call that may call back, on a native view of `x`. `arrays` are its `weights` or
`diagonal`.
"""
function on_view(call::F, x::Points; arrays...)::Nothing where {F}
    view, source = Ref{Ptr{Raw.Data}}(C_NULL), x.source
    GC.@preserve x arrays try
        check(open_view(x.owner, x, view)::Raw.Status)
        source isa Table && check(Raw.geomexp_data_set_column_names(view[], source.names, x.d))
        source isa Table && declare_types(view[], source)
        for (name, array) in arrays
            array.pointer == C_NULL && continue
            check(Raw.geomexp_data_set_array(view[], name, array.pointer, "f64", array.n))
        end
        return guarded(() -> call(view[]), x, values(arrays)...)
    finally
        Raw.geomexp_data_free(view[])
    end
end

open_view(::AbstractArray, x::Points{T}, view::Ref) where {T} =
    Raw.geomexp_data_new(x.pointer, element_name(T), x.n, x.d, x.d, 1, view)
