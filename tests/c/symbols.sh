#!/bin/sh
# Compares the exports of the shared library in the folder given with symbols.txt.
set -eu
export LC_ALL=C

here=$(dirname "$0")
list=$here/symbols.txt
status=0
[ -s "$list" ] || { echo "$list is missing or empty" >&2; exit 1; }

refuse() {
    if [ -n "$2" ]; then
        printf '%s:\n%s\n' "$1" "$2" >&2
        status=1
    fi
}

case $(uname) in
    Darwin) exported=$(nm -gUj "$1/libgeomexp.dylib" | sed 's/^_//' | sort) ;;
    *) exported=$(nm -DP --defined-only "$1/libgeomexp.so" | cut -d' ' -f1 | sort) ;;
esac
ever_listed=$(git -C "$here" log --format= --patch -- symbols.txt | sed -n 's/^+geomexp_/geomexp_/p')
wrapped=$(cat "$here"/../../include/geomexp/*.hpp | grep -ow 'geomexp_[a-z0-9_]*')
# C++ goes through views, so it has no use for the short forms on row-major matrices or one channel.
short_forms=$(sed -n 's/.* fn \(geomexp_[a-z0-9_]*\).*/\1/p' "$here"/../../src/ffi/row_major*.rs "$here"/../../src/ffi/one_channel.rs)

refuse "Exported without the prefix geomexp_" "$(echo "$exported" | grep -v '^geomexp_')"
refuse "Listed but not exported, which breaks programs that use it" "$(grep -vxF "$exported" "$list")"
refuse "Exported but not listed; add to $list" "$(echo "$exported" | grep -vxFf "$list")"
refuse "Taken off the list, which may only grow" "$(echo "$ever_listed" | grep -vxFf "$list")"
refuse "Not wrapped by geomexp.hpp" "$(grep -vxF -e "$wrapped" -e "$short_forms" "$list")"

[ $status = 0 ] && echo "$1 exports the $(grep -c . "$list") listed symbols and no others"
