# Clustering.jl, StatsAPI and Tables come from an archive beside the checkout, so no registry is needed.

archive = normpath(ROOT, "..", "shared", "julia-packages.tar.gz")
if isfile(archive) && VERSION >= v"1.12"
    # A lasting folder, so that they are compiled once.
    peers = joinpath(first(DEPOT_PATH), "peers")
    isfile(joinpath(peers, "Manifest.toml")) ||
        run(julia_child(joinpath(@__DIR__, "extensions", "install.jl"), archive, peers))
    push!(LOAD_PATH, peers)
    for name in ("clustering", "statsapi", "tables")
        @testset "$name" include(joinpath("extensions", "$name.jl"))
    end
    extensions = [Base.get_extension(GeomExp, Symbol("GeomExp$(name)Ext"))
                  for name in ("Clustering", "StatsAPI", "Tables")]
    @test isempty(detect_ambiguities(GeomExp, extensions...))
else
    @warn "Skipped the tests of the extensions, which need $archive and, for its packages, Julia 1.12"
    @test get(ENV, "CI", "") != "true"
end
