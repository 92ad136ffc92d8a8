kind, steps, delays = repeat(1:2, 12), 1:60, range(-10, 10, 24)
ripples = [sin(0.4kind[i] * t + i) for t in steps, i in 1:24]
bumps = [(3 - 2kind[i]) * exp(-((t - 30 - delays[i]) / 4)^2) for t in steps, i in 1:24]
records = (id = ["s$i" for i in 1:24 for _ in steps], t = repeat(steps, 24), ripple = vec(ripples),
           bump = vec(bumps))

@testset "a model of features predicts from raw series" begin
    features = series_features(ripples; n_filters = 16)
    @test size(features.features) == (64, 24) && repr(features) == "GeomExp.Curves(24 series, 64 features)"
    @test series_features(ripples'; dims = 1, n_filters = 16).features == features.features
    model = kmeans_clust(features, 2; seed = 1)
    @test groups(model) == groups(kind)
    for copy in (model, through_stream(save_model, load_model, model), through_stream(serialize, deserialize, model))
        @test predict(copy, ripples) == model.assignments
        @test predict(copy, [ripples[1:45, 1], [ripples[:, 2]; missing; 0]]) == model.assignments[1:2]
    end
    @refuses DimensionMismatch predict(model, (id = fill("brief", 5), t = 1:5, value = 1:5)) "too short" "\"brief\""
    @refuses ArgumentError evaluate_curves(features, 1) "not curves"
    @refuses ArgumentError smooth_curves(ripples; like = model) "series_features"
end

@testset "channels" begin
    alone(name) = (; records.id, records.t, value = records[name])
    for learn in (smooth_curves, series_features)
        long = learn(records; value = [:ripple, :bump])
        for form in (cat(ripples, bumps; dims = 3), [ripples, bumps], (alone(:ripple), map(reverse, alone(:bump))))
            @test learn(form).coefficients ≈ long.coefficients
        end
        model = through_stream(save_model, load_model, kmeans_clust(long, 2; seed = 1))
        @test predict(model, reverse(records)) == model.assignments
        @test predict(model, (bump = bumps, ripple = ripples); grid = steps) == model.assignments
        @test predict(model, through_stream(serialize, deserialize, long)) == model.assignments
        @refuses DimensionMismatch learn([ripples, bumps[:, 1:23]]) "curve 24 is not in every channel"
        @refuses DimensionMismatch learn((a = alone(:bump), b = map(own -> own[61:end], alone(:bump)))) "\"s1\""
    end
    both = evaluate_curves(smooth_curves([ripples', bumps']; dims = 1), [2, 30])
    @test both[:, :, 2] == evaluate_curves(smooth_curves(bumps), [2, 30])'
end

@testset "levels, shifts and typical series" begin
    aligned = smooth_curves(exp.((1:24)' / 3) .* (2 .+ bumps); remove = :level_and_scale, align = true)
    @test groups(kmeans_clust(aligned, 2; seed = 1)) == groups(kind)
    @test aligned.shifts ≈ [delays[i] - sum(delays[kind .== kind[i]]) / 12 for i in 1:24] rtol = 0.02
    @test maximum(abs, smooth_curves(bumps; align = true, max_shift = 2).shifts) ≈ 2
    @refuses ArgumentError smooth_curves(bumps; max_shift = 2) "align"

    lines = (1:10) .+ [0 1 1.5 50]
    @test typical_series(kmeans_clust(smooth_curves(lines), 2; init = [1, 4]), lines; n = 2) == [[2, 3], [4]]
end
