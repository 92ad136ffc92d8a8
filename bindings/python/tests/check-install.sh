#!/usr/bin/env bash
# check-install.sh PYTHON DIST: installs the package outside the checkout as users would: from the
# wheel and the sdist in DIST, and from the committed tree by a git URL.
set -euo pipefail

root=$(cd "$(dirname "$0")/../../.." && pwd)
dist=$(cd "$2" && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
"$1" -m venv "$work/venv"
cd "$work"

unset GEOMEXP_LIBRARY PYTHONPATH
# The core is really compiled, but without optimising and with its dependencies built once.
export CARGO_TARGET_DIR=$work/target CARGO_PROFILE_RELEASE_OPT_LEVEL=0
# A build for the installing machine must ignore this.
export CARGO_BUILD_TARGET=wasm32-unknown-unknown
python=$work/venv/bin/python
no_rust=$work/venv/bin

install() {
    "$python" -m pip install --quiet --disable-pip-version-check "$@"
}

check() {
    PATH=$no_rust "$python" - <<'PYTHON'
import pathlib, sys
import geomexp
folder = pathlib.Path(geomexp.__file__).parent
assert folder.is_relative_to(sys.prefix) and (folder / "py.typed").is_file()
assert geomexp.KMeans(2).fit([[0, 0], [0, 1], [6, 0], [6, 1]]).inertia_ == 1
PYTHON
    "$python" -m pip uninstall --quiet --yes geomexp-rs
    echo "ok: $1"
}

PATH=$no_rust install "$dist"/*.whl
check "the wheel, without Rust"

if PATH=$no_rust install "$dist"/*.tar.gz 2>refusal; then exit 1; fi
grep -q rustup.rs refusal
install "$dist"/*.tar.gz
check "the sdist"

# Not a clone, since the checkout may be shallow.
git init --quiet --initial-branch=main origin
git -C "$root" archive HEAD | tar -xf - -C origin
git -C origin add --all
git -C origin -c user.name=test -c user.email=test@example.invalid commit --quiet --message=Tree
install "git+file://$work/origin#subdirectory=bindings/python"
check "the git URL"
