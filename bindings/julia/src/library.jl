# Where libgeomexp is, and whether it is the right one. deps/build.jl includes this file too.

using Libdl: Libdl

const LIBRARY_FILE = Sys.iswindows() ? "geomexp.dll" : "libgeomexp.$(Libdl.dlext)"

installed_library(package::String)::String = joinpath(package, "deps", LIBRARY_FILE)

function named_library()::Union{String,Nothing}
    path = get(ENV, "GEOMEXP_LIBRARY", "")
    return isempty(path) ? nothing : abspath(path)
end

function check_library(path::String, wanted::VersionNumber)::Nothing
    remedy = """Set GEOMEXP_LIBRARY to the path of $LIBRARY_FILE $wanted, or unset it and run \
        `using Pkg; Pkg.build("GeomExp")`, which compiles the library with cargo."""
    isfile(path) || error("GeomExp finds no library file at $path. $remedy")
    found = try
        Libdl.dlopen(path) do library
            unsafe_string(@ccall $(Libdl.dlsym(library, :geomexp_version))()::Cstring)
        end
    catch failure
        error("GeomExp cannot use $path: $(sprint(showerror, failure))\n$remedy")
    end
    VersionNumber(found) == wanted ||
        error("GeomExp $wanted cannot use $path, which is version $found. $remedy")
    return nothing
end
