"""Builds generated C for a chip, with Debian's cross-compilers."""

import shutil
import subprocess
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from ...model import TargetUnavailableError
from .devices import Device
from .literals import TEMPLATES

_FLAGS = ("-Os", "-ffunction-sections", "-fdata-sections")
# Only a program that has hung gets near this.
_PATIENCE_SECONDS = 1800


class Image(NamedTuple):
    """A linked program, and the bytes of flash and of static RAM that it takes."""

    elf: bytes
    flash: int
    ram: int


class Objects:
    """The compiled sources among ``files``."""

    def __init__(self, device: Device, files: Mapping[str, str]) -> None:
        self.device = device
        self._compiler = [find_compiler(device), *device.flags, *_FLAGS]
        sources = [name for name in files if not name.endswith(".h")]
        with workspace({name: text.encode() for name, text in files.items()}) as folder:
            run_tool([*self._compiler, "-I.", "-fstack-usage", "-c", *sources], folder)
            self._files = {path.name: path.read_bytes() for path in folder.glob("*.[ho]")}
            reports = [line for path in folder.glob("*.su") for line in path.read_text().splitlines()]
        self.frames = sorted((int(line.split("\t")[1]) for line in reports), reverse=True)

    def alone(self, function: str) -> Image:
        """One function with all that it needs from the C library, and nothing else."""
        return self._link({}, ["-nostartfiles", f"-Wl,-e,{function}"])

    def with_main(self, main: str) -> Image:
        start = [] if self.device.family == "avr" else ["-nostartfiles", "-Wl,-e,reset"]
        return self._link({"firmware.main.c": main.encode()}, [*start, "firmware.main.c"])

    def _link(self, more: dict[str, bytes], arguments: list[str]) -> Image:
        if self.device.family == "avr":
            memory = ["-Wl,--defsym=__TEXT_REGION_LENGTH__=0x400000,--defsym=__DATA_REGION_LENGTH__=0xFFA0"]
        else:
            memory = ["-T", "link.ld"]
            more = {**more, "link.ld": TEMPLATES.render("firmware/link.ld.j2", device=self.device).encode()}
        objects = sorted(name for name in self._files if name.endswith(".o"))
        with workspace({**self._files, **more}) as folder:
            run_tool([*self._compiler, *memory, *arguments, *objects, "-Wl,--gc-sections", "-lm", "-o", "elf"], folder)
            sizes = run_tool([f"{self.device.prefix}size", "elf"], folder).splitlines()[1]
            text, data, bss = map(int, sizes.split()[:3])
            return Image((folder / "elf").read_bytes(), text + data, data + bss)


def find_compiler(device: Device) -> str:
    return find_tool(f"{device.prefix}gcc", device.packages[0])


def find_tool(program: str, packages: str) -> str:
    path = shutil.which(program)
    if path is None:
        raise TargetUnavailableError(f"{program} is not installed: on Debian or Ubuntu, run `apt install {packages}`")
    return path


def run_tool(command: Sequence[str], folder: Path) -> str:
    """Returns all that the program printed."""
    done = subprocess.run(
        command,
        cwd=folder,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        errors="replace",
        timeout=_PATIENCE_SECONDS,
    )
    if done.returncode:
        raise RuntimeError(f"{Path(command[0]).name} failed:\n{done.stdout[:4000]}")
    return done.stdout


@contextmanager
def workspace(files: Mapping[str, bytes]) -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix="treecompile-") as name:
        for file, content in files.items():
            Path(name, file).write_bytes(content)
        yield Path(name)
