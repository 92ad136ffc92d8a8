# julia check.jl DIST_ARCHIVE [--quick]: installs the committed package as a user would, into an empty
# depot outside the checkout, with no network beyond what cargo needs. --quick compiles no Rust.

using Libdl: dlext
using Test

include("depot.jl")

const ROOT = normpath(@__DIR__, "..", "..", "..", "..")
const ARCHIVE = abspath(first(ARGS))
const JULIA = `$(Base.julia_cmd()) --startup-file=no`

const FIT = """
    using GeomExp
    print("cost ", kmeans_clust([0 0 6 6; 0 1 0 1], 2).totalcost, " from ", GeomExp.Raw.libgeomexp)
    """

"Whether `code` succeeds in a new process on `depot`, and what it prints."
function session(code, depot, variables...)
    # The depots that come with Julia hold its compiled standard library.
    depots = join([depot; filter(startswith(dirname(Sys.BINDIR)), DEPOT_PATH)], ':')
    command = addenv(
        Cmd(`$JULIA -e $code`; dir = depot), "JULIA_DEPOT_PATH" => depots,
        "JULIA_PKG_OFFLINE" => "true", "JULIA_PROJECT" => nothing, "JULIA_LOAD_PATH" => nothing,
        "GEOMEXP_LIBRARY" => nothing, variables...)
    output = IOBuffer()
    succeeded = success(pipeline(command; stdout = output, stderr = output))
    return succeeded, String(take!(output))
end

function expect(outcome, (succeeded, output), parts...)
    @test succeeded == (outcome == :success)
    foreach(part -> @test(occursin(part, output)), parts)
    succeeded == (outcome == :success) || println(output)
end

git(folder, arguments...) =
    run(`git -C $folder -c user.name=test -c user.email=test@example.invalid $arguments`)

"Code that adds the package from the repository at `origin`."
add(origin, revision = nothing) = """
    using Pkg
    Pkg.add(url = $(repr("file://$origin")), subdir = "bindings/julia", rev = $(repr(revision)))
    """

const BUILD = """using Pkg; Pkg.build("GeomExp")\n"""

const FOREIGN_TARGET = "wasm32-unknown-unknown"

const PATH_WITHOUT_CARGO =
    join(filter(folder -> !isfile(joinpath(folder, "cargo")), split(ENV["PATH"], ':')), ':')

"""
A PATH whose cargo skips the minute of compiling: it wants a manifest, and delivers `library` where
cargo would for the target in force.
"""
function path_with_quick_cargo(folder, library)
    cargo = joinpath(mkpath(folder), "cargo")
    write(cargo, """
        #!/bin/sh
        test "\$1" = -vV && exec '$(Sys.which("cargo"))' -vV
        target=\$CARGO_BUILD_TARGET
        while [ \$# -gt 0 ]; do test "\$1" = --target && target=\$2; shift; done
        test -f Cargo.toml && mkdir -p target/\$target/release || exit 1
        test "\$target" = $FOREIGN_TARGET || cp '$library' target/\$target/release
        """)
    chmod(cargo, 0o755)
    return "$folder:$(ENV["PATH"])"
end

mktempdir() do folder
    origin = joinpath(folder, "origin")
    git(folder, "init", "--quiet", "--initial-branch=main", origin)
    # Not a clone: the checkout may be shallow, which Pkg cannot read.
    run(pipeline(`git -C $ROOT archive HEAD`, `tar -xf - -C $origin`))
    git(origin, "add", "--all")
    git(origin, "commit", "--quiet", "--message=The committed tree")
    git(origin, "tag", "--annotate", "--message=A release", "tag")
    git(origin, "branch", "branch")
    run(`tar -xzf $ARCHIVE -C $(mkdir(joinpath(folder, "dist"))) --strip-components=1`)
    library = joinpath(folder, "dist", "lib", "libgeomexp.$dlext")

    new_depot() = empty_depot(mktempdir(folder))
    named = "GEOMEXP_LIBRARY" => library
    no_cargo = "PATH" => PATH_WITHOUT_CARGO
    quick_cargo = "PATH" => path_with_quick_cargo(joinpath(folder, "bin"), library)

    @testset verbose = true "installing" begin
        "--quick" in ARGS || @testset "from git, compiling the core" begin
            depot = new_depot()
            expect(:success, session(add(origin) * FIT, depot), "cost 1.0 from $depot")
        end

        @testset "with the released library" begin
            depot = new_depot()
            outcome = session(add(origin) * FIT, depot, no_cargo, named)
            expect(:success, outcome, "cost 1.0 from $library")
            # The build took a copy, so the variable is needed only once.
            expect(:success, session(FIT, depot), "cost 1.0 from $depot")
            # From Julia 1.11 on, the compiled package moves with its depot.
            moved = mv(depot, joinpath(folder, "moved"))
            expect(:success, session(FIT, moved), "cost 1.0 from $moved")
        end

        @testset "with cargo set to build for another machine" begin
            depot, foreign = new_depot(), "CARGO_BUILD_TARGET" => FOREIGN_TARGET
            outcome = session(add(origin) * FIT, depot, quick_cargo, foreign)
            expect(:success, outcome, "cost 1.0 from $depot")
        end

        @testset "with a library of another version" begin
            future = cp(joinpath(origin, "bindings", "julia"), joinpath(folder, "future"))
            project = joinpath(future, "Project.toml")
            text = replace(read(project, String), r"^version = .*$"m => "version = \"99.0.0\"")
            write(project, text)
            outcome = session(FIT, new_depot(), named, "JULIA_PROJECT" => future)
            expect(:failure, outcome, "GeomExp 99.0.0 cannot use", "Pkg.build")
        end

        @testset "from a checkout, and by a relative path" begin
            develop = "using Pkg; Pkg.develop(path = $(repr("$origin/bindings/julia")))\n"
            depot = new_depot()
            outcome = session(develop * BUILD * FIT, depot, quick_cargo)
            expect(:success, outcome, "cost 1.0 from $origin")
            relative = """using Pkg; Pkg.add(path = "../origin", subdir = "bindings/julia")"""
            expect(:failure, session(relative, depot, quick_cargo), "absolute path")
        end

        @testset "without cargo, and with it once the branch has moved on" begin
            depot = new_depot()
            expect(:failure, session(add(origin), depot, no_cargo), "rustup.rs", "GEOMEXP_LIBRARY")
            git(origin, "rm", "--quiet", "Cargo.toml")
            git(origin, "commit", "--quiet", "--message=Break the crate and leave the package alone")
            expect(:success, session(BUILD * FIT, depot, quick_cargo), "cost 1.0 from $depot")
            git(origin, "revert", "--no-edit", "HEAD")
            git(origin, "rm", "--quiet", "Cargo.toml", "bindings/julia/LICENSE")
            git(origin, "commit", "--quiet", "--message=Change the package and break the crate")
            # A depot that has lost Pkg's clone gets the newest commit that holds the package.
            rm(joinpath(depot, "clones"); recursive = true)
            expect(:success, session(BUILD * FIT, depot, quick_cargo), "cost 1.0 from $depot")
        end

        @testset "from the $revision" for revision in ("tag", "branch")
            depot = new_depot()
            outcome = session(add(origin, revision) * FIT, depot, quick_cargo)
            expect(:success, outcome, "cost 1.0 from $depot")
        end
    end
end
