"""The library's view of rows, with what else is known of them."""

from numpy.typing import ArrayLike

from ._arrays import ELEMENTS, Array, Rows, shaped
from ._columns import Types
from ._frames import Names, is_numbering
from ._library import Handle, call, text, texts
from ._prototypes import DOUBLES, ArrayOf
from ._sparse import Compressed


class View(Handle):
    """It points into `x` and the arrays, which it keeps alive."""

    def __init__(self, x: Rows | Compressed, names: Names = None) -> None:
        super().__init__("data")
        self.x, self.shape = x, x.shape
        self.arrays: dict[str, Array] = {}
        self.types: Types = {}
        n, d = x.shape
        if isinstance(x, Compressed):
            x.point(self)
        else:
            cells = ArrayOf(x.dtype.type).from_param(x)
            call("data_new", cells, ELEMENTS[x.dtype], n, d, d, 1, self)
        if names is not None and not is_numbering(names):
            call("data_set_column_names", self, *texts(names))

    def declaring(self, types: Types) -> "View":
        self.types |= types
        for column, declared in types.items():
            names = (None, 0) if declared.levels is None else texts(list(map(str, declared.levels)))
            call("data_set_column_type", self, column, text(declared.kind, "a type"), *names)
        return self

    def having(self, name: str, values: ArrayLike | None) -> "View":
        """With "weights" or a "diagonal", unless those are None."""
        if (array := shaped(values, name, len(self.x))) is not None:
            self.arrays[name], start = array, DOUBLES.from_param(array)
            call("data_set_array", self, name.encode(), start, b"f64", array.size)
        return self
