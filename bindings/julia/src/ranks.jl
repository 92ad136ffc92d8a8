"""
    GeomExp.Ranks(sum!, rank, size)

As the keyword `ranks`, makes a fit collective: `size` processes or tasks each pass their own points
and get the same centres. `rank` counts from 0, as in MPI. `sum!(values)` must replace the vector by
its sum over all ranks, with the same bits on each.

Every rank gives the same options. Without `seed`, all use the one that rank 0 draws. `init_rows`
counts across the ranks in order. If one rank's input is bad, every rank throws.
"""
struct Ranks
    sum!::Any
    rank::Int32
    size::Int32

    function Ranks(sum!, rank::Integer, size::Integer)
        0 <= rank < size <= typemax(Int32) || throw(ArgumentError(
            "rank must be from 0 to size - 1, but it is $rank and size is $size"))
        return new(sum!, rank, size)
    end
end

"One sum before the library's own. Returns the seed of rank 0, and the ranks that failed."
function meet(ranks::Ranks, seed::Int64, failed::Bool)::Tuple{Int64,Vector{Int}}
    values = zeros(ranks.size + 1)
    values[ranks.rank + 1] = failed
    values[end] = ranks.rank == 0 ? seed : 0
    ranks.sum!(values)
    return pop!(values), findall(!iszero, values) .- 1
end

"""
Return the job of `prepare`, once every rank has one. Otherwise a rank that throws while still in
Julia would leave the others waiting in the library's first sum.
"""
function prepare_together(prepare::F, ranks::Ranks, k::Integer, seed_is_drawn::Bool) where {F}
    job = try
        local prepared = prepare()
        with_clusterer(Returns(nothing), prepared, k, Callback(identity))
        prepared
    catch
        meet(ranks, Int64(0), true)
        rethrow()
    end
    seed, failed = meet(ranks, seed_is_drawn ? job.options[:seed]::Int64 : Int64(0), false)
    isempty(failed) || throw(ArgumentError("rank $(join(failed, ", ")) was given bad input"))
    seed_is_drawn && (job.options[:seed] = seed)
    return job
end

prepare_together(prepare::F, ::Nothing, ::Integer, ::Bool) where {F} = prepare()
prepare_together(_, ranks, ::Integer, ::Bool) =
    throw(ArgumentError("ranks must be a GeomExp.Ranks, not $(brief(ranks))"))
