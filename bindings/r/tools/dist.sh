#!/bin/sh
# Usage: dist.sh OUTPUT_FOLDER. Builds the source tarball, with the crates that it needs inside.
set -eu

package=$(cd "$(dirname "$0")/.." && pwd)
mkdir -p "$1"
output=$(cd "$1" && pwd)
stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT

cp -RL "$package" "$stage/geomexp"
cd "$stage/geomexp/src/rust"

# Without the development crates, cargo prunes the lock file and keeps the other versions.
awk '/^\[/ { skip = /dev-dependencies|profile\.dev/ } !skip' "$package/src/rust/Cargo.toml" >Cargo.toml
cargo vendor --quiet --respect-source-config vendor >/dev/null
mkdir -p ../../inst
cargo metadata --locked --format-version 1 |
    Rscript "$package/tools/credit-crates.R" >../../inst/AUTHORS
tar -cJf vendor.tar.xz vendor
rm -rf vendor

cd "$output"
R CMD build "$stage/geomexp"
