#!/bin/sh
# Usage: check-tarball.sh /FULL/PATH/TO/TARBALL FOLDER [OPTION...]. Runs R CMD check --as-cran there,
# offline, with the R on PATH. A warning fails it, and so does a note on anything but the package's
# size or its first submission.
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
# conda-forge's R puts this flag on every package.
export _R_CHECK_COMPILATION_FLAGS_KNOWN_=-march=nocona
_R_CHECK_CRAN_INCOMING_REMOTE_=false _R_CHECK_SYSTEM_CLOCK_=false \
    R CMD check --as-cran --no-manual "$@" "$tarball" || true
log=geomexp.Rcheck/00check.log
if ! grep -Eq '^Status: (OK|[0-9]+ NOTEs?)$' $log ||
    grep ' NOTE$' $log | grep -Ev '^Status|incoming feasibility|installed package size'; then
    cat geomexp.Rcheck/00install.out >&2
    exit 1
fi
