@testset "show" begin
    model = kmeans_clust(CORNERS, 2)
    @test repr(model) == "GeomExp.Model(k-means, 2 clusters of 4 points)"
    @test occursin(r"counts: +\[2, 2\]\n  objective: +1.0\n", repr("text/plain", model))
    capped = expectile_clust(scatter(), 5; max_iter = 1, seed = 1)
    @test occursin(r"1, not converged\n  index radius: 0.5\n\nMeans:", repr("text/plain", capped))
    @test repr(FunctionKernel(dot)) == "FunctionKernel(dot)"
    @test eval(Meta.parse(repr(MaternKernel(2.5, :median)))) == MaternKernel(2.5, :median)
end

@testset "copies outlive the original" begin
    X, _ = blobs()
    scale = [0.01]
    @testset "$(model.method)" for model in (
        kmeans_clust(X', 3; dims = 1, geometry_weights = [1, 2]),
        expectile_clust(X, 3),
        kernel_kmeans_clust(X, 3, RBFKernel(:median); n_landmarks = 10),
        kernel_expectile_clust(X, 3, (x, y) -> exp(-scale[1] * sum(abs2, x - y))),
    )
        losses = predict_losses(model, X; dims = 2)
        copies = [deepcopy(model); through_stream(serialize, deserialize, [model, model])]
        finalize(model.handle)
        GC.gc(false)
        for copy in copies
            @test same_fit(copy, model)
            @test predict_losses(copy, X; dims = 2) == losses
        end
        # A finalized handle is null, not dangling.
        @test_throws GeomExp.LibraryError predict(model, X; dims = 2)
    end
end

@testset "files" begin
    X, _ = blobs()
    model = expectile_clust(X, 3)
    mktempdir() do folder
        path = joinpath(folder, "modèle 1.geomexp")
        save_model(path, model)
        @test same_fit(load_model(path), model)
        @test load_model(path; dims = 1).centers == model.centers'
        @test predict(load_model(path), X) == model.assignments

        bytes = read(path)
        @test_throws ArgumentError load_model(IOBuffer(bytes[1:end÷2]))
        @test_throws ArgumentError load_model(IOBuffer())
        @test_throws SystemError load_model(joinpath(folder, "absent"))
    end

    called = kernel_kmeans_clust(X, 3, dot)
    bare = through_stream(save_model, load_model, called)
    @test same_fit(bare, called)
    @refuses ArgumentError predict(bare, X) "kernel"
    other(stream) = load_model(stream; kernel = (x, y) -> dot(x, y)^2)
    @refuses GeomExp.LibraryError through_stream(save_model, other, called) "not the kernel"
    whole = through_stream(save_model, stream -> load_model(stream; kernel = dot), called)
    GC.gc(false)
    @test predict(whole, X) == called.assignments
end

@testset "a model keeps its kernel alive, and no longer" begin
    X, _ = blobs()
    freed = Ref(false)
    @noinline function fit_and_forget()
        scale = finalizer(_ -> freed[] = true, Ref(1.0))
        model = kernel_kmeans_clust(X, 3, (x, y) -> scale[] * dot(x, y))
        GC.gc()
        return !freed[] && predict(model, X) == model.assignments
    end
    @test fetch(Threads.@spawn fit_and_forget())
    GC.gc()
    GC.gc()
    @test freed[]
end

@testset "further results are properties" begin
    model = kmeans_clust(CORNERS, 2)
    @test model.total_loss ≈ 37
    @test :total_loss in propertynames(model) && !(:labels in propertynames(model))
    @test all(name -> getproperty(model, name) === getproperty(model, name), propertynames(model))
    @refuses ArgumentError model.centres "centres" "propertynames"
end

@testset "a model whose results were changed does not predict from the old ones" begin
    X, _ = blobs()
    for (model, name) in ((kmeans_clust(X, 3), :centers), (expectile_clust(X', 3; dims = 1), :indices),
                          (mixture_clust(X, 3), :shares))
        getproperty(model, name)[1] += 0.1
        @refuses ArgumentError predict(model, X; dims = 2) "model.$name" "model_from_centers"
        @refuses ArgumentError save_model(IOBuffer(), model) "model.$name"
    end
end

@testset "a model keeps no reference to its data" begin
    X = copy(CORNERS)
    model = kernel_kmeans_clust(X, 2, LinearKernel(); init_rows = [1, 3])
    X .= 0
    @test predict(model, CORNERS) == [1, 1, 2, 2]
    @test predict.(model, [[0, 0], [6, 1]]) == [[1], [2]]
end

const SAVED = filter(isdir, readdir(joinpath(@__DIR__, "saved"); join = true))

@testset "models saved by $(basename(folder))" for folder in SAVED
    files = filter(endswith(".jls"), readdir(folder))
    @test length(files) >= 4
    @testset "$name" for name in first.(splitext.(files))
        (; model, answers, X, losses) = deserialize(joinpath(folder, "$name.jls"))
        for opened in (model, through_stream(serialize, deserialize, model))
            @test all(isequal(getproperty(opened, field), value) for (field, value) in answers)
            @test predict(opened, X; dims = 2) == get(answers, :assignments, argmin.(eachcol(losses)))
            @test predict_losses(opened, X; dims = 2) ≈ losses
        end
        # A model file has no ids, nor names for the columns of curves.
        kernel = name == "function" ? dot : nothing
        loaded = load_model(joinpath(folder, "$name.geomexp"); kernel, model.dims)
        @test all(field === :ids || isequal(getproperty(loaded, field), value) for (field, value) in answers)
        plain = name == "long" ? NamedTuple{(:id, :t, :value)}(values(X)) : name == "wide" ? reverse(X) : X
        @test predict_losses(loaded, plain; dims = 2) ≈ losses
    end
end
