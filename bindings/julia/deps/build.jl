# Puts libgeomexp beside this file: the library that GEOMEXP_LIBRARY names, else a build of the
# surrounding checkout, else a build of the repository that Pkg took this package from.

using LibGit2: LibGit2
using Pkg: Pkg

include("../src/library.jl")

const SUBFOLDER = "bindings/julia"
const PROJECT = Pkg.TOML.parsefile(joinpath(@__DIR__, "..", "Project.toml"))
const PREBUILT_REMEDY = """set GEOMEXP_LIBRARY to the path of $LIBRARY_FILE \
    $(PROJECT["version"]), and run `using Pkg; Pkg.build("GeomExp")`."""

function find_cargo()::String
    cargo = Sys.which("cargo")
    cargo === nothing && error("""GeomExp compiles its core with cargo, which is not on PATH. \
        Install Rust from https://rustup.rs and restart Julia, or $PREBUILT_REMEDY""")
    return cargo
end

"Compile the crate at `root`, and return the path of its shared library."
function compile(cargo::String, root::String)::String
    # Named outright, because CARGO_BUILD_TARGET or cargo's configuration may name another machine.
    host = only(match(r"^host: (\S+)"m, read(Cmd(`$cargo -vV`; dir = root), String)))
    target = joinpath(root, "target")
    command = `$cargo build --release --locked --lib --target $host --target-dir $target`
    run(Cmd(command; dir = root))
    return joinpath(target, host, "release", LIBRARY_FILE)
end

"The id of the object that `spec` names, or `nothing` if there is none."
function lookup(repository::LibGit2.GitRepo, spec::String)::Union{LibGit2.GitHash,Nothing}
    try
        return LibGit2.revparseid(repository, spec)
    catch failure
        failure isa LibGit2.GitError && failure.code == LibGit2.Error.ENOTFOUND || rethrow()
        return nothing
    end
end

"The newest commit of `revision` in which this package's folder is `tree`."
function matching_commit(repository::LibGit2.GitRepo, revision::String, tree::String)::String
    holds_tree(commit) = lookup(repository, "$commit:$SUBFOLDER") == LibGit2.GitHash(tree)
    # The order in which Pkg resolves a revision.
    for name in ("remotes/cache/heads/$revision", "remotes/origin/$revision", revision)
        tip = lookup(repository, "$name^{commit}")
        tip === nothing && continue
        commits = LibGit2.with(LibGit2.GitRevWalker(repository)) do walker
            LibGit2.map((id, _) -> id, walker; oid = tip, by = LibGit2.Consts.SORT_TOPOLOGICAL)
        end
        found = findfirst(holds_tree, commits)
        found === nothing || return string(commits[found])
    end
    error("""No commit of $revision holds this version of GeomExp any more. \
        Run `using Pkg; Pkg.update("GeomExp")`, or $PREBUILT_REMEDY""")
end

# Pkg checks out this package's folder alone, and records no commit. But its own clone still has each
# branch where it was at the install, however far the repository has moved since.
function check_out_source(folder::String)::Nothing
    package = Pkg.dependencies()[Base.UUID(PROJECT["uuid"])]
    package.is_tracking_repo || error("""This copy of GeomExp has no Rust source around it and \
        came from no git repository. Add it with `Pkg.add(url = ..., subdir = "$SUBFOLDER")`, \
        or $PREBUILT_REMEDY""")
    source = package.git_source
    # Pkg keeps a relative path relative to the user's project, which a build cannot see.
    isabspath(source) && !isdir(source) && error("""The build of GeomExp cannot find the \
        repository that it came from. Add it by a URL or an absolute path, or $PREBUILT_REMEDY""")
    clone = Pkg.GitTools.ensure_clone(
        stderr, Pkg.Types.add_repo_cache_path(source), source; isbare = true)
    LibGit2.with(clone) do repository
        commit = matching_commit(repository, package.git_revision, package.tree_hash)
        tree = LibGit2.GitTree(repository, "$commit^{tree}")
        Pkg.GitTools.checkout_tree_to_path(repository, tree, folder)
    end
    return nothing
end

function install(library::String)::Nothing
    check_library(library, VersionNumber(PROJECT["version"]))
    cp(library, installed_library(dirname(@__DIR__)); force = true, follow_symlinks = true)
    return nothing
end

function build()::Nothing
    named = named_library()
    named === nothing || return install(named)
    cargo = find_cargo()
    root = normpath(@__DIR__, "..", "..", "..")
    isfile(joinpath(root, "include", "geomexp.h")) && return install(compile(cargo, root))
    return mktempdir() do folder
        check_out_source(folder)
        install(compile(cargo, folder))
    end
end

build()
