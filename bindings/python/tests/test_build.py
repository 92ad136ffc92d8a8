"""The build hook, on platforms that a stand-in for cargo plays."""

import importlib.util
import json
import sys
from pathlib import Path

import pytest

SPEC = importlib.util.spec_from_file_location("hook", Path(__file__).parents[1] / "hatch_build.py")
hook = importlib.util.module_from_spec(SPEC)
SPEC.loader.exec_module(hook)

# Like cargo, it writes UTF-8, and drops the shared library where the C runtime is static.
CARGO = """#!{python}
import os, sys
if sys.argv[1] == "-vV":
    print("host: {host}")
elif "musl" not in "{host}" or "-crt-static" in os.environ.get("RUSTFLAGS", ""):
    sys.stdout.buffer.write({message!r})
"""


@pytest.fixture
def build(tmp_path, monkeypatch):
    def with_cargo(host, *built):
        message = json.dumps({"filenames": built}, ensure_ascii=False).encode()
        cargo = tmp_path / "cargo"
        cargo.write_text(CARGO.format(python=sys.executable, host=host, message=message))
        cargo.chmod(0o755)
        monkeypatch.setenv("PATH", str(tmp_path))
        return hook.compile_library(tmp_path)

    return with_cargo


def test_cargo_is_read_as_utf8_in_any_locale(build, monkeypatch):
    monkeypatch.setattr("subprocess._text_encoding", lambda: "cp1252", raising=False)
    path = f"/home/zoë/{hook.LIBRARY_FILE}"
    assert build("x86_64-unknown-linux-gnu", "libgeomexp.a", path) == Path(path)


def test_musl_gets_a_shared_library(build):
    assert build("x86_64-unknown-linux-musl", hook.LIBRARY_FILE) == Path(hook.LIBRARY_FILE)


def test_a_build_without_a_shared_library_says_so(build):
    with pytest.raises(RuntimeError, match="no shared library for some-host"):
        build("some-host", "libgeomexp.a")


@pytest.mark.parametrize(
    ("machine", "target", "tag"),
    [
        ("arm64", "", "macosx_11_0_arm64"),
        ("arm64", "10.9", "macosx_11_0_arm64"),
        ("arm64", "13", "macosx_13_0_arm64"),
        ("x86_64", "", "macosx_10_12_x86_64"),
        ("x86_64", "10.15.4", "macosx_10_15_x86_64"),
    ],
)
def test_a_mac_wheel_is_tagged_by_its_deployment_target(machine, target, tag, monkeypatch):
    monkeypatch.setattr("platform.system", lambda: "Darwin")
    monkeypatch.setattr("platform.machine", lambda: machine)
    monkeypatch.setattr("platform.mac_ver", lambda: ("15.1", ("", "", ""), machine))
    monkeypatch.setenv("MACOSX_DEPLOYMENT_TARGET", target)
    monkeypatch.setenv("GEOMEXP_LIBRARY", hook.LIBRARY_FILE)
    data = {"force_include": {}}
    hook.CoreHook(".", {}, None, None, "", "wheel").initialize("standard", data)
    assert data["tag"] == f"py3-none-{tag}"
