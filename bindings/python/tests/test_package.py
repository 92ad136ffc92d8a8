"""The package against the header, the crate and its own manual."""

import ctypes
import doctest
import re
from importlib.metadata import version
from pathlib import Path
from typing import Any

import pytest

import geomexp
from geomexp import _library, _model, _options
from geomexp import _prototypes as c
from geomexp.metrics import MEASURES, SWEEP_COLUMNS
from geomexp.storage import METHODS

SCALARS = {
    "double": ctypes.c_double,
    "float": ctypes.c_float,
    "size_t": ctypes.c_size_t,
    "int32_t": ctypes.c_int32,
    "int64_t": ctypes.c_int64,
    "uint64_t": ctypes.c_uint64,
    "uint8_t": ctypes.c_uint8,
    "geomexp_progress_fn": c.PROGRESS_FN,
    "geomexp_kernel_fn": c.KERNEL_FN,
    "geomexp_sum_fn": c.SUM_FN,
    "geomexp_index_fn": c.INDEX_FN,
    "geomexp_tie_fn": c.TIE_FN,
    "geomexp_empty_cluster_fn": c.EMPTY_CLUSTER_FN,
}


def agrees(parameter: Any, declaration: str) -> bool:
    base, depth = declaration.replace("const", "").split()[0], declaration.count("*")
    if parameter is c.BYTES and base == "char":
        return depth == 1
    if base not in SCALARS:
        depth -= 1
    expected: Any = SCALARS.get(base, ctypes.c_char_p if base == "char" else ctypes.c_void_p)
    if isinstance(parameter, c.ArrayOf):
        return depth == 1 and parameter.dtype == expected
    return parameter is (ctypes.POINTER(expected) if depth else expected)


def test_the_prototypes_are_the_headers(repository: Path) -> None:
    header = (repository / "include" / "geomexp.h").read_text()
    declared = dict(re.findall(r"^\w+ geomexp_(\w+)\(([^)]*)\);", header, re.MULTILINE))
    for name, parameters in c.PROTOTYPES.items():
        pairs = zip(parameters, declared[name].split(","), strict=True)
        assert all(agrees(*pair) for pair in pairs), name

    constants = {name: int(code) for name, code in re.findall(r"GEOMEXP_(\w+) (\d+)\n", header)}
    for module in (_library, _model, _options):
        for name, value in vars(module).items():
            if re.match("(ERROR|RESULT|OPTION)_", name):
                assert constants[name] == value
    assert {name: constants["MEASURE_" + name.upper()] for name in MEASURES} == MEASURES
    assert constants["SWEEP_COLUMNS"] == len(SWEEP_COLUMNS)
    codes = {name: code for name, code in constants.items() if name.startswith("METHOD_")}
    assert codes == {f"METHOD_{method._method.upper()}": code for code, method in METHODS.items()}


def test_the_version_is_the_crates(repository: Path) -> None:
    assert f'\nversion = "{geomexp.__version__}"' in (repository / "Cargo.toml").read_text()
    assert version("geomexp-rs") == geomexp.__version__


@pytest.mark.parametrize("page", ["docs/python.md", "README.md"])
def test_the_examples_run(
    page: str, repository: Path, tmp_path: Path, monkeypatch: pytest.MonkeyPatch
) -> None:
    blocks = re.findall(r"^```python\n(.*?)^```", (repository / page).read_text(), re.M | re.S)
    assert blocks
    monkeypatch.chdir(tmp_path)
    exec("\n".join(blocks), {})


def test_the_docstrings_examples() -> None:
    for module in geomexp.cluster, geomexp.auto:
        outcome = doctest.testmod(module)
        assert outcome.attempted and not outcome.failed
