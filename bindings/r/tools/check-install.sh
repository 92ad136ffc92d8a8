#!/bin/sh
# Usage: check-install.sh TARBALL, from the root of the checkout. Installs the package outside the
# checkout in the two ways that users do, and fits a model each time.
set -eu

tarball=$(cd "$(dirname "$1")" && pwd)/$(basename "$1")
checkout=$PWD
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
unset GEOMEXP_STATIC_LIBRARY

fit_from() {
    Rscript -e 'library(geomexp, lib.loc = commandArgs(TRUE))' \
        -e 'print(fit <- kmeans_clust(c(0, 1, 10, 12), 2))' \
        -e 'stopifnot(all.equal(fit$objective, 2.5))' "$1"
}

# An empty repository stands in for CRAN, so that R asks the network for nothing.
mkdir -p repository/src/contrib from-git no-cargo
: >repository/src/contrib/PACKAGES
cat >profile.R <<PROFILE
options(repos = sapply(c("CRAN", "BioCsoft", "BioCann", "BioCexp"), \\(x) "file://$work/repository"))
PROFILE
export R_PROFILE_USER="$work/profile.R"

echo "== R CMD check --as-cran, offline"
_R_CHECK_CRAN_INCOMING_REMOTE_=false _R_CHECK_SYSTEM_CLOCK_=false \
    R CMD check --as-cran --no-manual "$tarball" || true
if ! grep -Eq '^Status: (OK|[0-9]+ NOTEs?)$' geomexp.Rcheck/00check.log; then
    cat geomexp.Rcheck/00install.out >&2
    exit 1
fi
fit_from geomexp.Rcheck

echo "== remotes::install_git, of the last commit"
R_LIBS=$work/from-git${R_LIBS:+:$R_LIBS} Rscript -e \
    'remotes::install_git(commandArgs(TRUE), "bindings/r", git = "external", dependencies = FALSE)' \
    "file://$checkout"
fit_from from-git

echo "== The message for a missing cargo"
tar -xzf "$tarball"
ln -s "$(command -v mkdir)" no-cargo/
cd geomexp/src
env PATH="$work/no-cargo" CARGO_HOME="$work/no-cargo" /bin/sh ../tools/build-core.sh 2>&1 |
    grep 'https://rustup.rs'
