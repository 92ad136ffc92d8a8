"Categorical columns, such as those of CategoricalArrays.jl."
module GeomExpDataAPIExt

using DataAPI: DataAPI
using GeomExp: GeomExp

function GeomExp.read_categories(column::AbstractVector, sample)
    DataAPI.unwrap(sample) === sample && return nothing
    # DataAPI has no word for order, but only ordered values may be compared.
    is_ordered = try
        sample < sample
        true
    catch failure
        failure isa Union{ArgumentError,MethodError} || rethrow()
        false
    end
    levels = Any[DataAPI.unwrap(level) for level in DataAPI.levels(column)]
    return (values = Any[DataAPI.unwrap(value) for value in column], levels, is_ordered)
end

end
