"""Finds libgeomexp, calls it, and owns its handles. ctypes lets other threads run during a call."""

import ctypes
import os
import sys
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from ._prototypes import PROTOTYPES

VERSION = "0.2.0"
LIBRARY_FILE = {"darwin": "libgeomexp.dylib", "win32": "geomexp.dll"}.get(
    sys.platform, "libgeomexp.so"
)

ERROR_NULL, ERROR_BUFFER, ERROR_MEMORY, ERROR_PANIC = 1, 5, 11, 14
# Every other status means bad input.
EXCEPTIONS = {
    ERROR_NULL: RuntimeError,
    ERROR_BUFFER: RuntimeError,
    ERROR_MEMORY: MemoryError,
    ERROR_PANIC: RuntimeError,
}


def _load(path: str) -> ctypes.CDLL:
    remedy = f"Install the package again, or set GEOMEXP_LIBRARY to {LIBRARY_FILE} {VERSION}."
    try:
        library = ctypes.CDLL(os.path.abspath(path))
        for name in ("version", "instruction_set", "last_error"):
            getattr(library, "geomexp_" + name).restype = ctypes.c_char_p
    except (OSError, AttributeError) as failure:
        raise ImportError(f"geomexp cannot use {path}: {failure}. {remedy}") from failure
    found = library.geomexp_version().decode()
    if found != VERSION:
        raise ImportError(f"geomexp {VERSION} cannot use {path}, of version {found}. {remedy}")
    return library


PATH = os.environ.get("GEOMEXP_LIBRARY") or str(Path(__file__).with_name(LIBRARY_FILE))
_LIBRARY = _load(PATH)


def instruction_set() -> str:
    """The vector instructions in use: "avx512", "avx2", "neon" or "plain"."""
    return str(_LIBRARY.geomexp_instruction_set().decode())


@cache
def function(name: str) -> Callable[..., int]:
    found = _LIBRARY["geomexp_" + name]
    found.argtypes, found.restype = PROTOTYPES[name], ctypes.c_int32
    return found


@cache
def predicting(itemsize: int) -> Callable[..., int]:
    """`geomexp_predict` for floats of this size. It takes pointers, and so checks no array."""
    found = _LIBRARY["geomexp_predict_f32" if itemsize == 4 else "geomexp_predict"]
    pointer, size = ctypes.c_void_p, ctypes.c_size_t
    found.argtypes, found.restype = (pointer, pointer, size, size, pointer, size), ctypes.c_int32
    return found


def check(status: int) -> None:
    if status != 0:
        raise EXCEPTIONS.get(status, ValueError)(_LIBRARY.geomexp_last_error().decode())


def call(name: str, *arguments: object) -> None:
    """For functions that call nothing back."""
    check(function(name)(*arguments))


def text(value: Any, name: str) -> bytes:
    if not isinstance(value, str) or "\0" in value:
        raise ValueError(f"{name} must be a string without a zero character, not {value!r}")
    return value.encode()


def texts(names: Sequence[str]) -> tuple[object, int]:
    encoded = [text(name, "a name") for name in names]
    return (ctypes.c_char_p * len(encoded))(*encoded), len(encoded)


def sized_bytes(name: str, *arguments: object) -> bytes:
    """What a function writes that is first asked for the size."""
    size = ctypes.c_size_t()
    call(name, *arguments, None, 0, size)
    out = np.empty(size.value, np.uint8)
    if out.size:
        call(name, *arguments, out, out.size, size)
    return out.tobytes()


@cache
def _freeing(kind: str) -> Callable[..., None]:
    free = _LIBRARY[f"geomexp_{kind}_free"]
    free.restype = None
    return free


class Handle(ctypes.c_void_p):
    """Owns a native object, and keeps alive what that calls back.

    The library writes straight into it, so no interrupt can come between making and owning.
    """

    def __init__(self, kind: str, *kept: object) -> None:
        super().__init__()
        self.kept = list(kept)
        self._free = _freeing(kind)

    @classmethod
    def made_by(cls, kind: str, constructor: str, *arguments: Any) -> "Handle":
        handle = cls(kind, *arguments)
        call(constructor, *arguments, handle)
        return handle

    def __del__(self) -> None:
        if self.value:
            self._free(self)
