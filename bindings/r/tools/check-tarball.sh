#!/bin/sh
# Usage: check-tarball.sh /FULL/PATH/TO/TARBALL FOLDER [OPTION...]. Runs R CMD check --as-cran there,
# offline, with the R on PATH. A warning fails it.
set -eu

tarball=$1
mkdir -p "$2"
cd "$2"
shift 2

# An empty repository stands in for CRAN, so that R asks the network for nothing.
mkdir -p repository/src/contrib
: >repository/src/contrib/PACKAGES
cat >profile.R <<PROFILE
options(repos = sapply(c("CRAN", "BioCsoft", "BioCann", "BioCexp"), \\(x) "file://$PWD/repository"))
PROFILE
export R_PROFILE_USER="$PWD/profile.R"

echo "== R CMD check --as-cran, offline, on $(R --version | head -n 1)"
rm -rf geomexp.Rcheck
_R_CHECK_CRAN_INCOMING_REMOTE_=false _R_CHECK_SYSTEM_CLOCK_=false \
    R CMD check --as-cran --no-manual "$@" "$tarball" || true
if ! grep -Eq '^Status: (OK|[0-9]+ NOTEs?)$' geomexp.Rcheck/00check.log; then
    cat geomexp.Rcheck/00install.out >&2
    exit 1
fi
