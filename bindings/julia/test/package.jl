@testset "names" begin
    # What Clustering.jl exports near our subject, and what StatsAPI owns.
    taken = [
        :ClusteringResult, :KmeansResult, :assignments, :clustering_quality, :confusion, :counts,
        :initseeds, :kmeans, :kmeans!, :mutualinfo, :nclusters, :randindex, :sample, :silhouettes,
        :varinfo, :vmeasure, :wcounts, :fit, :fit!, :fitted, :pairwise, :predict, :weights,
    ]
    exported = filter(name -> Base.isexported(GeomExp, name), names(GeomExp))
    @test isempty(intersect(exported, taken))
    documented = [binding.var for binding in keys(Docs.meta(GeomExp))]
    @test isempty(setdiff([exported; :predict; :assignments; :counts; :nclusters], documented))
    @test isempty(detect_ambiguities(GeomExp; recursive = true))
    @test isempty(detect_unbound_args(GeomExp; recursive = true))
    @test GeomExp.instruction_set() in ("avx512", "avx2", "neon", "plain")
end

@testset "a library that will not do" begin
    library = GeomExp.Raw.libgeomexp
    version = pkgversion(GeomExp)
    check = GeomExp.check_library
    @refuses ErrorException check(library, v"99.0.0") "99.0.0" "version $version" "Pkg.build"
    @refuses ErrorException check(library * ".gone", version) ".gone" "GEOMEXP_LIBRARY"
    @refuses ErrorException check(@__FILE__, version) "cannot use" "GEOMEXP_LIBRARY"
end

const C_TYPES = Dict(
    "void" => "Cvoid", "double" => "Float64", "float" => "Float32", "size_t" => "Csize_t",
    "int32_t" => "Int32", "int64_t" => "Int64", "uint8_t" => "UInt8", "geomexp_status" => "Status",
    "geomexp_kernel" => "Kernel", "geomexp_clusterer" => "Clusterer", "geomexp_model" => "Model",
    "uint64_t" => "UInt64", "geomexp_smoother" => "Smoother", "geomexp_data" => "Data",
    "geomexp_series" => "Series",
    "geomexp_description" => "Description",
)

function julia_type(declaration)
    base = match(r"\w+", replace(declaration, r"\b(const|struct)\b" => "")).match
    endswith(base, "_fn") && return "Ptr{Cvoid}"
    depth = count('*', declaration)
    base == "char" && return depth == 2 ? "Ptr{Cstring}" :
                             occursin("const", declaration) ? "Cstring" : "Ptr{UInt8}"
    return "Ptr{"^depth * C_TYPES[base] * "}"^depth
end

header_path = repository_file("include", "geomexp.h")
header_path === nothing || @testset "the raw layer agrees with the header" begin
    header = replace(read(header_path, String), r"/\*.*?\*/"s => "", r"//.*" => "")
    declared = Set{Vector{String}}()
    for (result, name, list) in eachmatch(r"^((?:const )?\w+ \*?)(geomexp_\w+)\(([^)]*)\);"m, header)
        parameters = list == "void" ? [] : split(list, ',')
        push!(declared, [name; julia_type(result); map(julia_type, parameters)])
    end
    source = read(joinpath(PACKAGE, "src", "raw.jl"), String)
    bound = Set(
        String[name; result; [type for (type,) in eachmatch(r"::([\w{}]+)", list)]]
        for (name, list, result) in eachmatch(r"@bind (\w+)\(([^)]*)\)::(\w+)", source))
    @test !isempty(bound) && isempty(setdiff(bound, declared))

    constants = Dict(name => parse(Int, value) for (name, value) in
                     eachmatch(r"#define (GEOMEXP_(?:OK|(?:ERROR|OPTION|METHOD|MEASURE|RESULT)_\w+)) (\d+)", header))
    ours = filter(name -> startswith(String(name), "GEOMEXP_"), names(GeomExp.Raw; all = true))
    @test all(name -> constants[String(name)] == getfield(GeomExp.Raw, name), ours)
end

@testset "calls are type-stable" begin
    X, truth = blobs()
    for data in (X, Float32.(X), round.(Int, X), view(X, :, 1:30), permutedims(X)')
        model = @inferred kmeans_clust(data, 3)
        @test (@inferred predict(model, data)) == model.assignments
    end
    model = @inferred expectile_clust(X, 3; index_radius = 0.3, seed = 1)
    @test isconcretetype(typeof(model)) && all(isconcretetype, fieldtypes(typeof(model)))
    @test (@inferred kernel_kmeans_clust(X, 3, dot)) isa GeomExp.Model
    @test (@inferred kernel_expectile_clust(X, 3, RBFKernel(:median))) isa GeomExp.Model
    @test size(@inferred predict_losses(model, X)) == (3, 60)
    @test size(@inferred kernel_matrix(RBFKernel(), X)) == (60, 60)
    @test (@inferred nclusters(model)) == 3
    @test (@inferred adjusted_rand_index(model, truth)) == 1
    @test length(@inferred silhouette_widths(model, X)) == 60
    @test (@inferred sweep_k(X, 2:3; n_fits = 2)).k == [2, 3]
    @test same_fit((@inferred deepcopy(model)), model)
end
