#!/bin/sh
# Builds and runs a user's project outside the checkout, once for each way of getting geomexp.
# Run from the root of the checkout; the argument is the build folder.
set -eu

build=$1
root=$(pwd)
version=$(sed -n 's/^version = "\(.*\)"/\1/p' Cargo.toml | head -n 1)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cp -R tests/consumer "$work/source"
unset LD_LIBRARY_PATH
# Conda's compilers set this, and it moves what Cargo builds.
CARGO_BUILD_TARGET=$(rustc --print host-tuple)
export CARGO_BUILD_TARGET

fail() {
    echo "FAILED: $*" >&2
    exit 1
}

quietly() {
    "$@" >"$work/log" 2>&1 || fail "$* $(echo && cat "$work/log")"
}

libraries_needed() {
    case $(uname) in
        Darwin) otool -L "$1" | sed -n 's/.*libgeomexp\.\([0-9]*\)\.dylib.*/libgeomexp.so.\1/p' ;;
        *) objdump -p "$1" | awk '$1 == "NEEDED" && /geomexp/ { print $2 }' ;;
    esac
}

# Each program must give the right answer, and need the library by its SONAME or not at all.
check_programs() {
    for program in "$1"/shared_c "$1"/shared_cpp "$1"/static_c; do
        printed=$("$program")
        [ "$printed" = "$version 1" ] || fail "$program printed '$printed'"
        case $program in
            */static_c) expected= ;;
            *) expected=libgeomexp.so.${version%%.*} ;;
        esac
        needed=$(libraries_needed "$program")
        [ "$needed" = "$expected" ] || fail "$program needs '$needed', not '$expected'"
    done
    echo "ok: $(basename "$1")"
}

check_links_in_order() {
    # shellcheck disable=SC2046 # pkg-config prints several words
    quietly "${CC:-cc}" "$work/source/beside.c" -o "$work/beside" "$@" \
        $(pkg-config --static --cflags --libs geomexp | sed 's/ -lgeomexp//')
    quietly "$work/beside"
}

with_cmake() {
    folder=$work/$1
    shift
    quietly cmake -S "$work/source" -B "$folder" "$@"
    quietly cmake --build "$folder"
    check_programs "$folder"
}

# Staged as a distribution's packager does, so nothing can depend on where the prefix was.
quietly make install dist BUILD="$build" DESTDIR="$work/stage" PREFIX=/opt/geomexp LIBDIR=/opt/geomexp/lib
prefix=$work/stage/opt/geomexp
tests/c/symbols.sh "$prefix/lib"

export PKG_CONFIG_PATH="$prefix/lib/pkgconfig"
[ "$(pkg-config --modversion geomexp)" = "$version" ] || fail "pkg-config gives another version"
mkdir "$work/pkg-config"
cd "$work/pkg-config"
# shellcheck disable=SC2046 # pkg-config prints several words
{
    ${CC:-cc} ../source/main.c -o shared_c $(pkg-config --cflags --libs geomexp) -Wl,-rpath,"$prefix/lib"
    ${CXX:-c++} -std=c++17 ../source/main.cpp -o shared_cpp $(pkg-config --cflags --libs geomexp) \
        -Wl,-rpath,"$prefix/lib"
    ${CC:-cc} ../source/main.c -o static_c "$prefix/lib/libgeomexp.a" \
        $(pkg-config --static --cflags --libs geomexp | sed 's/ -lgeomexp//')
}
cd "$root"
check_programs "$work/pkg-config"

# Link-time optimisation gives the other library a Rust runtime of its own, as another compiler would.
if [ "$(uname)" = Linux ]; then
    foreign=$(nm -gP --defined-only "$prefix/lib/libgeomexp.a" | grep -v '^geomexp_\|:$' || true)
    [ -z "$foreign" ] || fail "the static library exports $(echo "$foreign" | head -n 3)"
    for lto in yes no; do
        quietly rustc --crate-type staticlib -O -C lto=$lto "$work/source/neighbour.rs" -o "$work/libneighbour.a"
        check_links_in_order "$prefix/lib/libgeomexp.a" "$work/libneighbour.a"
        check_links_in_order "$work/libneighbour.a" "$prefix/lib/libgeomexp.a"
    done
    echo "ok: beside another Rust library"
fi

mkdir "$work/unpacked archive"
tar -xzf "$build"/dist/geomexp-"$version"-*.tar.gz -C "$work/unpacked archive" --strip-components=1
diff -r "$prefix" "$work/unpacked archive" || fail "the archive differs from the installation"
rm -r "$work/stage"
with_cmake find_package -DCMAKE_PREFIX_PATH="$work/unpacked archive"

quietly make install BUILD="$build" PREFIX="$work/prefix" LIBDIR="$work/elsewhere/lib"
includes=$(PKG_CONFIG_PATH="$work/elsewhere/lib/pkgconfig" pkg-config --variable=includedir geomexp)
[ -f "$includes/geomexp.h" ] || fail "pkg-config looks for the headers in $includes"
with_cmake libdir_outside_the_prefix -DCMAKE_PREFIX_PATH="$work/elsewhere"

with_cmake FetchContent -DGEOMEXP_URL="file://$root" -DGEOMEXP_TAG="$(git rev-parse HEAD)"
