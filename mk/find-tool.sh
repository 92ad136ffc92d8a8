#!/bin/sh
# Runs a suite that needs a program which the library itself does not.
#
#   mk/find-tool.sh [--required] [--probe TEST] SUITE PROGRAM "CONDA PACKAGES" COMMAND [ARGUMENT...]
#
# COMMAND runs with PROGRAM on PATH: the one already there, or else one installed from conda-forge
# under $BUILD/tools. With neither, SUITE is skipped by name, which under CI=true is a failure.
# With --required, for work that is no test, it is always a failure. With no packages, nothing is installed.
# For what is no program, such as a library, the shell command TEST says whether it is there already.
set -eu

required=false
if [ "$1" = --required ]; then
    required=true
    shift
fi
probe=
if [ "$1" = --probe ]; then
    probe=$2
    shift 2
fi
suite=$1 program=$2 packages=$3
shift 3

if sh -c "${probe:-command -v $program}" >/dev/null 2>&1; then
    exec "$@"
fi

mkdir -p "${BUILD:=build}/tools"
prefix=$(cd "$BUILD/tools" && pwd)/$program
client=$(command -v micromamba || command -v mamba || command -v conda || true)

# The stamp comes last, so that an interrupted install is done again.
if [ ! -f "$prefix/.installed" ] && [ -n "$client" ] && [ -n "$packages" ]; then
    echo "$program was not found: installing $packages from conda-forge into $prefix"
    rm -rf "$prefix"
    # shellcheck disable=SC2086 # one word for each package
    if "$client" create --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge $packages; then
        touch "$prefix/.installed"
    fi
fi

if [ -f "$prefix/.installed" ]; then
    PATH=$prefix/bin:$PATH
    exec "$@"
fi

remedy="install $program${packages:+, or have micromamba, mamba or conda there with access to conda-forge}"
if $required; then
    echo "$suite needs $program: $remedy." >&2
    exit 1
fi
echo "SKIPPED: the $suite suite. To enable it, $remedy." >&2
if [ "${CI:-}" = true ]; then
    echo "A skipped suite is a failure under CI=true." >&2
    exit 1
fi
