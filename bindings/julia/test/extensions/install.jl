# julia install.jl ARCHIVE FOLDER: makes FOLDER an environment of the packages in ARCHIVE, offline.

using Pkg: Pkg

include("../install/depot.jl")

archive, folder = ARGS
run(`tar -xzf $archive -C $(mkpath(folder))`)
paths = filter(isdir, readdir(joinpath(folder, "julia-packages"); join = true))
pushfirst!(DEPOT_PATH, empty_depot(mktempdir()))
ENV["JULIA_PKG_PRECOMPILE_AUTO"] = "false"
Pkg.offline()
Pkg.activate(folder; io = devnull)
Pkg.develop([Pkg.PackageSpec(; path) for path in [paths; joinpath(Sys.STDLIB, "Statistics")]];
            io = devnull)
