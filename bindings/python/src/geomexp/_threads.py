"""How many threads a call takes. The default heeds what scikit-learn's own estimators heed."""

import os
from functools import cache
from pathlib import Path

import threadpoolctl

from ._arrays import whole
from ._library import PATH, VERSION

_ALL = 0
_CORES = os.cpu_count() or 1


@cache
def _from_environment() -> int:
    """joblib sets it in its workers. Of a list, the first is for the outermost level."""
    outermost = os.environ.get("OMP_NUM_THREADS", "").partition(",")[0].strip()
    return int(outermost) if outermost.isdecimal() and int(outermost) else _CORES


class _Limit(threadpoolctl.LibController):  # type: ignore[misc]
    """Lets `threadpool_limits` reach the library, along with the OpenMP runtimes."""

    user_api, internal_api = "openmp", "geomexp"
    filename_prefixes = (Path(PATH).resolve().name.lower(),)
    check_symbols = ("geomexp_version",)
    imposed: int | None = None

    @classmethod
    def get_num_threads(cls) -> int:
        return cls.imposed or _from_environment()

    @classmethod
    def set_num_threads(cls, num_threads: int) -> None:
        cls.imposed = max(num_threads, 1)

    def get_version(self) -> str:
        return VERSION


threadpoolctl.register(_Limit)


def threads(n_threads: int | None) -> int:
    """The library's `n_threads` for the caller's."""
    if n_threads is None:
        limit = _Limit.get_num_threads()
        return limit if limit < _CORES else _ALL
    return _ALL if n_threads == -1 else whole(n_threads, "n_threads")
