"""Puts the compiled core into a wheel, and the crate's source into an sdist."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface
from packaging.tags import platform_tags

CRATE_FILES = ("Cargo.toml", "Cargo.lock", "src")
CRATE_IN_SDIST = "crate"
LIBRARY_FILE = {"darwin": "libgeomexp.dylib", "win32": "geomexp.dll"}.get(
    sys.platform, "libgeomexp.so"
)


def find_crate(package: Path) -> Path:
    for folder in (package / CRATE_IN_SDIST, package.parent.parent):
        if (folder / "Cargo.toml").is_file():
            return folder
    raise RuntimeError("geomexp finds no Rust source: use its git URL, a wheel or an sdist")


def compile_library(crate: Path) -> Path:
    cargo = shutil.which("cargo")
    if cargo is None:
        raise RuntimeError(
            "geomexp compiles its core with cargo, which is not on PATH. Install Rust from "
            f"https://rustup.rs, use a wheel, or set GEOMEXP_LIBRARY to the path of {LIBRARY_FILE}."
        )

    def run(*arguments: str) -> str:
        return subprocess.check_output([cargo, *arguments], cwd=crate, text=True)

    # Named outright, because cargo's configuration may name another machine.
    (host,) = re.findall(r"^host: (\S+)", run("-vV"), re.MULTILINE)
    options = ("--release", "--locked", "--lib", "--message-format=json-render-diagnostics")
    messages = map(json.loads, run("build", *options, "--target", host).splitlines())
    built = (Path(name) for message in messages for name in message.get("filenames", ()))
    return next(path for path in built if path.name == LIBRARY_FILE)


class CoreHook(BuildHookInterface[Any]):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        package, included = Path(self.root), build_data["force_include"]
        if self.target_name == "sdist":
            for name in CRATE_FILES:
                included[str(find_crate(package) / name)] = f"{CRATE_IN_SDIST}/{name}"
            return

        named = os.environ.get("GEOMEXP_LIBRARY")
        library = Path(named).resolve() if named else compile_library(find_crate(package))
        if version == "editable":
            shutil.copy(library, package / "src" / "geomexp" / LIBRARY_FILE)
        else:
            included[str(library)] = f"geomexp/{LIBRARY_FILE}"
        # ctypes suits every Python. Only auditwheel may promise manylinux or musllinux.
        platform = next(tag for tag in platform_tags() if not tag.startswith(("many", "musl")))
        build_data.update(pure_python=False, tag=f"py3-none-{platform}")
