Threads.nthreads() > 1 || @warn "Julia has one thread, so these tasks only take turns"

@testset "fits on many threads" begin
    X = scatter(500)
    fit(seed) = expectile_clust(X, 4; seed, n_init = 2)
    models = Vector{GeomExp.Model}(undef, 16)
    messages = Vector{String}(undef, 16)
    Threads.@threads for seed in 1:16
        models[seed] = fit(seed)
        seed % 4 == 0 && GC.gc(false)
        messages[seed] = try
            kmeans_clust(X, 2; init = "task $seed")
        catch failure
            failure.msg
        end
    end
    @test all(seed -> same_fit(models[seed], fit(seed)), 1:16)
    @test all(seed -> occursin(Regex("task $seed\\b"), messages[seed]), 1:16)
end

@testset "tasks that share a kernel get their own exceptions" begin
    picky(x, y) = (yield(); max(x[1], y[1]) > 100 ? throw(DomainError(max(x[1], y[1]))) : x'y)
    model = kernel_kmeans_clust(CORNERS, 2, picky; init_rows = [1, 3])
    tasks = map(1:20) do i
        Threads.@spawn try
            only(predict(model, [isodd(i) ? 100 + i : 6, 0]))
        catch failure
            failure.val
        end
    end
    @test fetch.(tasks) == [isodd(i) ? 100 + i : 2 for i in 1:20]
end

VERSION >= v"1.12" && Threads.nthreads() > 1 && @testset "a long call lets others collect" begin
    # Seconds in the library with no callback. Were the collector held up, one run would span them.
    x = rand(Xoshiro(1), 4000)
    model = kernel_kmeans_clust(x, 2, MaternKernel(0.7); n_init = 1, n_refine = 0)
    new, labels, calling = repeat(x, 30), zeros(Int32, 120_000), Threads.Atomic{Bool}(false)
    call(n) = GeomExp.on_view(GeomExp.Points{Float64}(new[1:n], "X", 2)) do data
        calling[] = true
        status = GeomExp.Raw.geomexp_predict_data(model.handle, data, labels, n)
        calling[] = false
        status
    end
    call(1)
    GC.gc()
    task = Threads.@spawn call(length(new))
    while !calling[] && !istaskdone(task)
        yield()
    end
    foreach(_ -> GC.gc(false), 1:5)
    @test calling[]
    wait(task)
end

"Run `fit(rank, ranks)` in a task for each rank, with sums sent over channels."
function on_ranks(fit, size)
    mail = [Channel{Vector{Float64}}(Inf) for _ in 1:size, _ in 1:size]
    tasks = map(1:size) do rank
        function sum!(values)
            foreach(channel -> put!(channel, copy(values)), mail[rank, :])
            values .= sum(take!, mail[:, rank])
        end
        Threads.@spawn try
            fit(rank, GeomExp.Ranks(sum!, rank - 1, size))
        catch failure
            failure
        end
    end
    timedwait(() -> all(istaskdone, tasks), 120; pollint = 0.01) == :ok || error("a rank hangs")
    return fetch.(tasks)
end

@testset "ranks" begin
    X, truth = blobs()
    shares = [1:25, 26:25, 26:60]
    whole = expectile_clust(X, 3; init_rows = [1, 29, 60])
    models = on_ranks(3) do rank, ranks
        expectile_clust(X[:, shares[rank]], 3; ranks, seed = 1, init_rows = [1, 29, 60])
    end
    @test mapreduce(assignments, vcat, models) == whole.assignments
    @test allequal(model.centers for model in models)
    @test models[1].objective ≈ whole.objective

    unseeded = on_ranks((rank, ranks) -> kmeans_clust(X[:, shares[rank]], 3; ranks), 3)
    @test groups(mapreduce(assignments, vcat, unseeded)) == groups(truth)

    holed = Matrix{Union{Missing,Float64}}(X)
    holed[2, 30] = missing
    failures = on_ranks((rank, ranks) -> kmeans_clust(holed[:, shares[rank]], 3; ranks), 3)
    @test all(failure -> failure isa Exception, failures)
    @test occursin("X[2, 5] is missing", failures[3].msg)

    # Refused in Julia, before the library's first sum.
    failures = on_ranks(3) do rank, ranks
        kmeans_clust(X[:, shares[rank]], 3; ranks, weights = rank == 3 ? [1] : nothing)
    end
    @test failures[3] isa DimensionMismatch
    @test failures[1].msg == failures[2].msg == "rank 2 was given bad input"
    @refuses ArgumentError GeomExp.Ranks(identity, 2, 2) "rank" "size"
    @refuses ArgumentError sweep_k(X; ranks = GeomExp.Ranks(identity, 0, 1)) "ranks"
end

@testset "another process" begin
    X, _ = blobs()
    worker = Distributed.addprocs(1; exeflags = "--project=$(Base.active_project())")
    try
        Distributed.remotecall_eval(Main, worker, :(using GeomExp))
        here = [expectile_clust(X, 3; seed = 1), kernel_kmeans_clust(X, 3, (x, y) -> x'y; seed = 1)]
        @test Distributed.pmap(predict, here, [X, X]) == assignments.(here)
        there = Distributed.pmap(k -> expectile_clust(X, k; seed = 1), 2:3)
        @test same_fit(there[2], here[1])
        @test predict(there[1], X) == there[1].assignments
    finally
        Distributed.rmprocs(worker)
    end
end
