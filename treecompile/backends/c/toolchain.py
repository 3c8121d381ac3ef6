"""Builds generated C for this machine, and loads it through cffi."""

import hashlib
import importlib.util
import os
import platform
import shlex
import shutil
import subprocess
import sys
from functools import cache
from pathlib import Path
from typing import Any

import cffi

from ...model import TargetUnavailableError
from .cache import cached_build

_NATIVE = ["-march=native"] if platform.machine().lower() in ("x86_64", "amd64") else []
# These come after the user's flags, since a fused or reordered operation would change results.
_EXACT = ["-ffp-contract=off", "-fno-fast-math"]
_SHARED = ["-shared"] if os.name == "nt" else ["-shared", "-fPIC"]


def load_library(files: dict[str, str], declarations: str) -> tuple[Any, Any]:
    """Builds the ``.c`` files among ``files``, and returns cffi's FFI and the library that ``declarations`` declare."""
    compiler = find_compiler()
    command = [*compiler, "-O2", *_NATIVE, *shlex.split(os.environ.get("CFLAGS", "")), *_EXACT, *_SHARED]
    key = hashlib.sha256(repr((command, _identity(compiler), _cpu(), sorted(files.items()))).encode()).hexdigest()

    def build(library: Path) -> None:
        for name, text in files.items():
            library.with_name(name).write_text(text, encoding="utf-8")
        sources = [name for name in files if name.endswith(".c")]
        done = subprocess.run([*command, *sources, "-o", library.name, "-lm"], cwd=library.parent, capture_output=True)
        if done.returncode:
            errors = done.stderr.decode(errors="replace")[:4000]
            raise RuntimeError(f"{shlex.join(compiler)} could not build the generated C:\n{errors}")

    ffi = cffi.FFI()
    ffi.cdef(declarations)
    with cached_build(key, build) as library:
        return ffi, ffi.dlopen(str(library))


def find_compiler() -> list[str]:
    """The command of ``$CC``, else of the system's compiler, else of the ziglang package."""
    if chosen := shlex.split(os.environ.get("CC", "")):
        if program := shutil.which(chosen[0]):
            return [str(Path(program).absolute()), *chosen[1:]]
        raise TargetUnavailableError(f"CC names the C compiler {chosen[0]!r}, which is not installed")
    for name in ("cc", "gcc", "clang"):
        if program := shutil.which(name):
            return [program]
    if importlib.util.find_spec("ziglang"):
        return [sys.executable, "-m", "ziglang", "cc"]
    raise TargetUnavailableError(
        "no C compiler was found: install gcc or clang, or run `pip install ziglang` (treecompile's `cc` extra)"
    )


def _identity(compiler: list[str]) -> tuple[object, ...]:
    """Changes when the compiler is upgraded, and costs less than asking it for its version."""
    zig = importlib.util.find_spec("ziglang") if "ziglang" in compiler else None
    program = Path(zig.origin if zig and zig.origin else compiler[0]).resolve()
    return program, program.stat().st_size, program.stat().st_mtime_ns


@cache
def _cpu() -> tuple[str, ...]:
    """Tells apart the machines that share a home folder, unless they have the same instructions."""
    try:
        with Path("/proc/cpuinfo").open() as lines:
            features = next((line for line in lines if line.startswith(("flags", "Features"))), platform.node())
    except OSError:
        features = platform.node()
    return sys.platform, platform.machine(), features
