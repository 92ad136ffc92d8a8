#!/bin/sh
# Run from src/ by Makevars: leaves the static library in core/libgeomexp.a.
set -eu

fail() {
    printf '%s\n' "" "ERROR: $1" "$2" "" >&2
    exit 1
}

[ -f rust/include/geomexp.h ] ||
    fail "src/rust should link to the library's sources, but the links are broken or are plain files." \
        "A git client without symbolic links, such as pak's, does that. Install with remotes::install_git(), or from a release tarball."

mkdir -p core
if [ -n "${GEOMEXP_STATIC_LIBRARY:-}" ]; then
    cp "$GEOMEXP_STATIC_LIBRARY" core/libgeomexp.a
    exit
fi

# R started from a desktop lacks the PATH that rustup sets in the shell's profile.
PATH=$PATH:${CARGO_HOME:-${HOME:-}/.cargo}/bin
command -v cargo >/dev/null ||
    fail "geomexp is written in Rust, and cargo was not found." \
        "Install Rust 1.89 or later from https://rustup.rs, then install this package again."
cargo --version
rustc --version

set -- --locked
if [ -f rust/vendor.tar.xz ]; then
    tar -xf rust/vendor.tar.xz -C core
    export CARGO_HOME="$PWD/core/cargo-home"
    set -- --frozen --config 'source.crates-io.replace-with="vendored"' \
        --config 'source.vendored.directory="core/vendor"'
fi

# R loads the library here, whatever target the environment or cargo's configuration names.
host=$(rustc -vV | sed -n 's/^host: //p')
# Two jobs is the most that CRAN allows.
cargo rustc "$@" --release --jobs 2 --lib --crate-type staticlib --target "$host" \
    --manifest-path rust/Cargo.toml --target-dir core/target
cp "core/target/$host/release/libgeomexp.a" core/libgeomexp.a
