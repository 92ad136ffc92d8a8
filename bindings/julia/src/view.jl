"""
Run `call`, a library call that may call back, on a native view of `x`. `arrays` are its `weights` or
`diagonal`.
"""
function on_view(call::F, x::Points{T}; arrays...)::Nothing where {F,T}
    view, source = Ref{Ptr{Raw.Data}}(C_NULL), x.source
    GC.@preserve x arrays try
        element = element_name(T)
        check(Raw.geomexp_data_new(x.pointer, element, x.n, x.d, x.d, 1, view))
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
