"""A native model: its results by name, and the calls that take one."""

from ctypes import c_char_p, c_double, c_int32, c_size_t
from functools import cached_property
from itertools import count
from typing import Any

import numpy as np

from ._arrays import Array, Labels, Rows
from ._callbacks import KernelFunction, guarded
from ._fields import NUMBERS, Field
from ._frames import Names, is_numbering
from ._kernels import FunctionKernel
from ._library import Handle, call, check, predicting, sized_bytes, text, texts
from ._prototypes import start
from ._view import View

RESULT_REAL, RESULT_COUNT, RESULT_FLAG, RESULT_POSITION = 1, 2, 3, 4
_ELEMENTS = {RESULT_COUNT: np.int64, RESULT_FLAG: np.bool_, RESULT_POSITION: np.int64}
_MOST_AXES = 3


class Model:
    """Immutable, so threads may share one. `kernel` is the function that it calls, if any."""

    def __init__(self, kernel: KernelFunction | None = None, *kept: object) -> None:
        self.kernel = kernel
        self.handle = Handle("model", *kept)
        self._values: dict[str, Any] = {}
        self._limited: dict[int, Model] = {}

    @classmethod
    def load(cls, saved: bytes, kernel: KernelFunction | None = None) -> "Model":
        data = np.frombuffer(saved, np.uint8)
        if kernel is None:
            model = cls()
            call("model_load", data, data.size, model.handle)
        else:
            native = FunctionKernel(kernel)._native()
            model = cls(kernel, native)
            guarded("model_load_with_kernel", data, data.size, native, model.handle)
        return model

    def save(self) -> bytes:
        return sized_bytes("model_save", self.handle)

    def __reduce__(self) -> tuple[Any, ...]:
        return Model.load if self.kernel is None else _Deferred, (self.save(), self.kernel)

    def call(self, name: str, *arguments: object) -> None:
        (call if self.kernel is None else guarded)(name, self.handle, *arguments)

    def derived(self, name: str, *arguments: object, reports: bool = False) -> "Model":
        """The model that the function `name` makes from this one. It calls back if it `reports`."""
        made = Model(self.kernel, *self.handle.kept)
        (guarded if reports else call)(name, self.handle, *arguments, made.handle)
        return made

    def with_threads(self, n_threads: int) -> "Model":
        if n_threads and n_threads not in self._limited:
            self._limited[n_threads] = self.derived("model_with_threads", n_threads)
        return self._limited.get(n_threads, self)

    def with_column_names(self, names: Names) -> "Model":
        if names is None or is_numbering(names):
            return self
        return self.derived("model_with_column_names", *texts(names))

    def listed(self, name: str, *arguments: object) -> list[str]:
        """The texts that the function `name` writes."""
        return sized_bytes(name, self.handle, *arguments).decode().split("\0")[:-1]

    @cached_property
    def results(self) -> dict[str, tuple[int, tuple[int, ...]]]:
        """The type and the shape of each result that this model has."""
        name, kind, axes = c_char_p(), c_int32(), c_char_p()
        shape, listed = np.empty(_MOST_AXES, np.uintp), {}
        for position in count():
            call("model_result_info", self.handle, position, name, kind, axes, shape)
            if name.value is None:
                break
            listed[name.value.decode()] = (
                kind.value,
                tuple(shape[: len(axes.value or b"")].tolist()),
            )
        return listed

    @cached_property
    def kinds(self) -> list[str]:
        return self.listed("model_column_types") or ["continuous"] * self["n_columns"]

    @cached_property
    def fields(self) -> dict[int, Field]:
        """The columns that are not plain numbers."""
        has_levels = "level_codes" in self.results
        codes, columns = (self["level_codes"], self["level_columns"]) if has_levels else ([], [])
        return {
            j: Field(kind, np.compress(np.equal(columns, j), codes), self.listed("model_levels", j))
            for j, kind in enumerate(self.listed("model_column_types"))
            if kind not in NUMBERS
        }

    def __getitem__(self, name: str) -> Any:
        """Read once, and read-only as the model is. One that it lacks gets the library's reason."""
        if name not in self._values:
            values = self._labels() if name == "labels" else self._result(name)
            if isinstance(values, np.ndarray):
                values.flags.writeable = False
            self._values[name] = values
        return self._values[name]

    def _labels(self) -> Labels:
        n = c_size_t()
        call("model_n_rows", self.handle, n)
        labels = np.empty(n.value, np.int32)
        call("model_labels", self.handle, labels, labels.size)
        return labels

    def _result(self, name: str) -> Any:
        kind, shape = self.results.get(name, (RESULT_REAL, ()))
        values = np.empty(shape)
        call("model_result", self.handle, text(name, "name"), values, values.size)
        typed: Any = values.astype(_ELEMENTS.get(kind, np.float64), copy=False)
        return typed if shape else typed.item()

    def _on_rows(self, name: str, rows: View | Rows, *outputs: object) -> None:
        """Bare rows save making a view, which takes longer than predicting one."""
        if isinstance(rows, View):
            self.call(name + "_data", rows, *outputs)
        else:
            self.call(name + "_f32" if rows.itemsize == 4 else name, rows, *rows.shape, *outputs)

    def predict(self, rows: View | Rows) -> Labels:
        n, d = rows.shape
        labels = np.empty(n, np.int32)
        if self.kernel is None and not isinstance(rows, View):
            check(predicting(rows.itemsize)(self.handle, start(rows), n, d, start(labels), n))
        else:
            self._on_rows("predict", rows, labels, n)
        return labels

    def top(self, rows: View | Rows, m: int) -> tuple[Labels, Array]:
        labels, losses = np.empty((rows.shape[0], m), np.int32), np.empty((rows.shape[0], m))
        self._on_rows("predict_top", rows, m, labels, losses, labels.size)
        return labels, losses

    def score(self, view: View) -> float:
        score = c_double()
        self.call("score", view, score)
        return score.value

    def values(self, name: bytes, view: View) -> Array:
        """A row of the prediction `name` for each row."""
        width = c_size_t()
        self.call("predict_values", view, name, None, 0, width)
        out = np.empty((len(view.x), width.value))
        self.call("predict_values", view, name, out, out.size, None)
        return out


class _Deferred(Model):
    """Loading calls the kernel, whose own object may not be unpickled yet. Pickles name this."""

    def __init__(self, saved: bytes, kernel: KernelFunction) -> None:
        super().__init__(kernel)
        del self.handle
        self._saved = saved

    @cached_property
    def handle(self) -> Handle:  # type: ignore[override]
        return Model.load(self._saved, self.kernel).handle
