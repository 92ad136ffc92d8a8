"""Puts the compiled core into a wheel, and the crate's source into an sdist."""

import json
import os
import platform
import re
import shutil
import subprocess
import sys
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface
from packaging.tags import mac_platforms, platform_tags

CRATE_FILES = ("Cargo.toml", "Cargo.lock", "src")
CRATE_IN_SDIST = "crate"
LIBRARY_FILE = {"darwin": "libgeomexp.dylib", "win32": "geomexp.dll"}.get(
    sys.platform, "libgeomexp.so"
)

# The oldest macOS that Rust builds for, which it does unless told otherwise.
OLDEST_MACOS = {"arm64": (11, 0), "x86_64": (10, 12)}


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

    environment = dict(os.environ)

    def run(*arguments: str) -> str:
        return subprocess.check_output(
            [cargo, *arguments], cwd=crate, env=environment, encoding="utf-8"
        )

    # Named outright, because cargo's configuration may name another machine.
    (host,) = re.findall(r"^host: (\S+)", run("-vV"), re.MULTILINE)
    if "musl" in host:
        # With a static C runtime, which is the default there, cargo makes no shared library.
        environment["RUSTFLAGS"] = os.environ.get("RUSTFLAGS", "") + " -Ctarget-feature=-crt-static"
    options = ("--release", "--locked", "--lib", "--message-format=json-render-diagnostics")
    for line in run("build", *options, "--target", host).splitlines():
        for path in map(Path, json.loads(line).get("filenames", ())):
            if path.name == LIBRARY_FILE:
                return path
    raise RuntimeError(
        f"cargo made no shared library for {host}: its flags must not link the C runtime "
        f"statically. Or set GEOMEXP_LIBRARY to the path of {LIBRARY_FILE}."
    )


def platform_tag() -> str:
    if platform.system() != "Darwin":
        # Only auditwheel may promise manylinux or musllinux.
        return next(tag for tag in platform_tags() if not tag.startswith(("many", "musl")))
    target, machine = os.environ.get("MACOSX_DEPLOYMENT_TARGET") or "0", platform.machine()
    major, minor, *_ = map(int, f"{target}.0".split("."))
    return next(mac_platforms(max((major, minor), OLDEST_MACOS[machine]), machine))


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
        # ctypes suits every Python.
        build_data.update(pure_python=False, tag=f"py3-none-{platform_tag()}")
