#!/bin/sh
# Usage: check-install.sh TARBALL, from the root of the checkout. Installs the package outside the
# checkout in the two ways that users do, and fits a model each time. The tarball links
# GEOMEXP_STATIC_LIBRARY where that is set.
set -eu

tarball=$(cd "$(dirname "$1")" && pwd)/$(basename "$1")
checkout=$PWD
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
mkdir from-git no-cargo

fit_from() {
    Rscript -e 'library(geomexp, lib.loc = commandArgs(TRUE))' \
        -e 'print(fit <- kmeans_clust(c(0, 1, 10, 12), 2))' \
        -e 'stopifnot(all.equal(fit$objective, 2.5))' "$1"
}

"$checkout/bindings/r/tools/check-tarball.sh" "$tarball" .
fit_from geomexp.Rcheck
export R_PROFILE_USER="$work/profile.R"
unset GEOMEXP_STATIC_LIBRARY

echo "== remotes::install_git, of the last commit"
# This tests the way to the sources, so it need not optimise. conda's compilers set the target, and
# that must not move the library out of the build's sight.
CARGO_BUILD_TARGET=$(rustc -vV | sed -n 's/^host: //p') \
    CARGO_PROFILE_RELEASE_OPT_LEVEL=0 R_LIBS=$work/from-git${R_LIBS:+:$R_LIBS} Rscript -e \
    'remotes::install_git(commandArgs(TRUE), "bindings/r", git = "external", dependencies = FALSE)' \
    "file://$checkout"
fit_from from-git

echo "== The message for a missing cargo"
tar -xzf "$tarball"
ln -s "$(command -v mkdir)" no-cargo/
cd geomexp/src
env PATH="$work/no-cargo" CARGO_HOME="$work/no-cargo" /bin/sh ../tools/build-core.sh 2>&1 |
    grep 'https://rustup.rs'

echo "== Links written as plain files, as by pak: named as the cause, and mended before a build"
git clone --quiet --config core.symlinks=false "$checkout" "$work/flat"
cd "$work/flat/bindings/r/src"
sh ../tools/build-core.sh 2>&1 | grep 'plain files'
(cd .. && Rscript bootstrap.R)
cmp rust/include/geomexp.h ../../../include/geomexp.h
