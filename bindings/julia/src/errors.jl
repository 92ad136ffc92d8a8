# Statuses as exceptions.

"""
    GeomExp.LibraryError

A failure that no exception of Base describes, such as a fit that needs more than `max_memory`.
`status` is the code of the C interface, and `msg` its message.
"""
struct LibraryError <: Exception
    status::Int32
    msg::String
end

Base.showerror(io::IO, failure::LibraryError) = print(io, "GeomExp.LibraryError: ", failure.msg)

const BAD_ARGUMENT = (
    Raw.GEOMEXP_ERROR_ARGUMENT, Raw.GEOMEXP_ERROR_NOT_FINITE, Raw.GEOMEXP_ERROR_OPTION,
    Raw.GEOMEXP_ERROR_TOO_FEW_ROWS, Raw.GEOMEXP_ERROR_NUMERIC, Raw.GEOMEXP_ERROR_FORMAT,
    Raw.GEOMEXP_ERROR_UNSUPPORTED,
)

"""
Throw unless `status` is success. `inputs` are the arrays that the call read. The message belongs
to the thread, so the task must not yield between the call and this check.
"""
function check(status::Raw.Status, inputs::Points...)::Nothing
    status == Raw.GEOMEXP_OK || throw_failure(status, inputs)
    return nothing
end

@noinline function throw_failure(status::Raw.Status, @nospecialize(inputs::Tuple))
    message = unsafe_string(Raw.geomexp_last_error_from_one())
    foreach(require_finite, inputs)
    if occursin(r"\b(row|column)s?\b", message)
        message *= " (here a row is a point, and a column is a feature)"
    end
    status == Raw.GEOMEXP_ERROR_SHAPE && throw(DimensionMismatch(message))
    status in BAD_ARGUMENT && throw(ArgumentError(message))
    throw(LibraryError(status, message))
end
