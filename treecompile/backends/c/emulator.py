"""Runs generated C on an emulated chip."""

import re
from collections.abc import Mapping

import numpy as np

from ...model import Output, Rows, UnsupportedModelError
from .cross import Image, Objects, find_tool, run_tool, workspace
from .devices import Device
from .interface import Interface
from .literals import TEMPLATES

_QEMU = "-display none -monitor none -serial none -nic none -semihosting-config enable=on,target=native -icount shift=7"
_HEX_DIGITS = str.maketrans("ABCDEFGHIJKLMNOP", "0123456789abcdef")
# The stack that the test firmware's own functions can take.
_FIRMWARE_STACK = 96


class EmulatedEngine:
    """Runs ``files``, which implement ``api``. Each output gets a program of its own, as it would in real use."""

    def __init__(self, device: Device, api: Interface, files: Mapping[str, str]) -> None:
        self.device, self.api = device, api
        self.input_dtype = api.input_dtype
        self.score_bound = max(api.bounds.values(), default=0.0)
        self.objects = Objects(device, files)
        self._emulator = find_tool(device.emulator, device.packages[1])
        self._images: dict[Output, Image] = {}

    def run(self, output: Output, rows: Rows) -> np.ndarray:
        return self.records(output, rows.typed(self.input_dtype))["results"]

    def records(self, output: Output, matrix: np.ndarray) -> np.ndarray:
        """For each row: its "results", the "ticks" of the device's counter, and the bytes of "stack"."""
        function, image = self.api.functions[output], self.image(output)
        dtype = np.dtype([("ticks", "u4"), ("stack", "u4"), ("results", function.dtype, (function.width,))])
        report = self._simavr(image, matrix) if self.device.family == "avr" else self._qemu(image, matrix)
        if len(report) != len(matrix) * dtype.itemsize:
            raise RuntimeError(f"{self.device.emulator} stopped after {len(report) // dtype.itemsize} rows")
        return np.frombuffer(report, dtype)

    def image(self, output: Output) -> Image:
        """The program for an output. It is refused unless it fits the chip."""
        if output not in self._images:
            device, function = self.device, self.api.functions[output]
            # Only a few frames hold arrays, and the rest is room for the small ones and for library calls.
            window = sum(self.objects.frames[:3]) + (160 if device.family == "avr" else 512)
            context = {"api": self.api, "function": function, "device": device, "stack_window": window}
            row_bytes = self.api.model.n_inputs * self.input_dtype.itemsize
            self._require(function.name, "RAM", row_bytes + function.width * function.dtype.itemsize, device.ram)
            image = self.objects.with_main(TEMPLATES.render("firmware/main.c.j2", **context))
            self._require(function.name, "flash", image.flash + 2 + row_bytes, device.flash)
            self._require(function.name, "RAM", image.ram + window + _FIRMWARE_STACK, device.ram)
            self._images[output] = image
        return self._images[output]

    def _require(self, function: str, memory: str, needed: int, available: int) -> None:
        if needed > available:
            raise UnsupportedModelError(
                f"a program that calls {function} needs {needed:,} bytes of {memory}, "
                f"but the emulated {self.device.name} ({self.device.machine}) has {available:,}"
            )

    def _qemu(self, image: Image, matrix: np.ndarray) -> bytes:
        firmware = ["-bios", "none"] if self.device.family == "riscv" else []
        with workspace({"elf": image.elf, "rows": matrix.tobytes()}) as folder:
            run_tool([self._emulator, "-M", self.device.machine, *_QEMU.split(), *firmware, "-kernel", "elf"], folder)
            return (folder / "records").read_bytes()

    def _simavr(self, image: Image, matrix: np.ndarray) -> bytes:
        """simavr takes no input, so the rows go into the flash that the program leaves, as many at a time as fit."""
        objcopy, count = f"{self.device.prefix}objcopy", (self.device.flash - image.flash - 2) // matrix[0].nbytes
        printed = []
        with workspace({"elf": image.elf}) as folder:
            run_tool([objcopy, "-j", ".text", "-j", ".data", "-O", "binary", "elf", "program"], folder)
            program = (folder / "program").read_bytes()
            for start in range(0, len(matrix), count):
                rows = matrix[start : start + count].tobytes()
                (folder / "flash").write_bytes(program + len(rows).to_bytes(2, "little") + rows)
                run_tool([objcopy, "-I", "binary", "-O", "ihex", "flash", "flash.hex"], folder)
                text = run_tool([self._emulator, "-m", self.device.machine, "-f", "16000000", "flash.hex"], folder)
                printed += re.findall("#([A-P]+)", text)
        return bytes.fromhex("".join(printed).translate(_HEX_DIGITS))
