"""Options on a native clusterer. The library owns their table, so each goes to it by name."""

from ctypes import c_int32
from typing import Any

import numpy as np

from ._arrays import INT64_MAX, doubles, real, whole
from ._callbacks import progress_callback
from ._frames import Names, in_order
from ._library import Handle, call, text

OPTION_INT, OPTION_DOUBLE, OPTION_STRING = 1, 2, 3

# What False and True stand for.
_SWITCHES = {
    "scale": ("none", "standard"),
    "missing": ("error", "allow"),
    "sampling": ("none", "auto"),
    "lean": ("none", "fitted"),
}


def configure(clusterer: Handle, options: dict[str, Any], columns: Names) -> None:
    """Sets those that are not None. Frames among them are matched to `columns` by name."""
    options = options | {"progress": [progress_callback(options.get("progress"))]}
    for name, value in options.items():
        if value is None:
            continue
        if name == "init_rows":
            start = np.array([whole(row, name) for row in np.ravel(value)], np.uintp)
            call("clusterer_set_init_rows", clusterer, start, start.size)
        elif name == "progress" or name.endswith("_callback"):
            clusterer.kept += value
            call("clusterer_set_" + name, clusterer, *value, None)
        elif name == "smoother":
            call("clusterer_set_smoother", clusterer, value)
        else:
            _set(clusterer, name, in_order(value, columns, name))


def _set(clusterer: Handle, name: str, value: Any) -> None:
    key, kind = name.encode(), c_int32()
    call("option_type", key, kind)
    if kind.value == OPTION_INT:
        call("clusterer_set_int", clusterer, key, whole(value, name, -INT64_MAX - 1))
    elif kind.value == OPTION_DOUBLE:
        call("clusterer_set_double", clusterer, key, real(value, name))
    elif kind.value == OPTION_STRING:
        if name in _SWITCHES and isinstance(value, bool | np.bool_):
            value = _SWITCHES[name][bool(value)]
        call("clusterer_set_string", clusterer, key, text(value, name))
    else:
        matrix = np.atleast_2d(doubles(value, name))
        if matrix.ndim != 2:
            raise ValueError(f"{name} must be a matrix, not of shape {matrix.shape}")
        call("clusterer_set_matrix", clusterer, key, matrix, *matrix.shape)


def rename(options: dict[str, Any], alias: str, name: str) -> None:
    value = options.pop(alias)
    if value is not None:
        if options.get(name) is not None:
            raise ValueError(f"{alias} already sets {name}: give only one of them")
        options[name] = value
