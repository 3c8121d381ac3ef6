"""The chips that code can be made for, and the Debian packages that build and emulate each."""

from dataclasses import dataclass
from typing import Any

_KB, _MB = 2**10, 2**20
# QEMU is told to give each instruction 128 ns. RISC-V's counter then counts nanoseconds, and SysTick the board's clock.
_MICROSECONDS = 0.128


@dataclass(frozen=True)
class Device:
    name: str
    # The board's part of the test firmware.
    family: str
    # Ahead of "gcc", "size" and "objcopy".
    prefix: str
    flags: tuple[str, ...]
    # Those of the compiler, and those of the emulator.
    packages: tuple[str, str]
    emulator: str
    machine: str
    flash: int = 4 * _MB
    ram: int = 4 * _MB
    # What the board's counter counts, and how often it ticks for each.
    counts: str = "instructions"
    ticks: float = 1.0
    # Beyond this many nodes the default layout is the table, since branches would fill much of a common chip.
    most_branches: int = 4000


def _cortex(name: str, flags: str, machine: str, megahertz: int, **memory: Any) -> Device:
    return Device(
        name,
        family="cortex",
        prefix="arm-none-eabi-",
        flags=("-mthumb", "--specs=nano.specs", *flags.split()),
        packages=("gcc-arm-none-eabi libnewlib-arm-none-eabi", "qemu-system-arm"),
        emulator="qemu-system-arm",
        machine=machine,
        ticks=_MICROSECONDS * megahertz,
        **memory,
    )


_ALL = (
    _cortex("cortex-m0", "-mcpu=cortex-m0", "microbit", 16, flash=256 * _KB, ram=16 * _KB),
    _cortex("cortex-m3", "-mcpu=cortex-m3", "mps2-an385", 25),
    _cortex("cortex-m4f", "-mcpu=cortex-m4 -mfloat-abi=hard -mfpu=fpv4-sp-d16", "mps2-an386", 25),
    Device(
        "avr",
        family="avr",
        prefix="avr-",
        flags=("-mmcu=atmega328p",),
        packages=("gcc-avr avr-libc", "simavr"),
        emulator="simavr",
        machine="atmega328p",
        flash=32 * _KB,
        ram=2 * _KB,
        counts="cycles",
        most_branches=500,
    ),
    Device(
        "riscv32",
        family="riscv",
        prefix="riscv64-unknown-elf-",
        flags=("-march=rv32imac", "-mabi=ilp32", "--specs=picolibc.specs"),
        packages=("gcc-riscv64-unknown-elf picolibc-riscv64-unknown-elf", "qemu-system-misc"),
        emulator="qemu-system-riscv32",
        machine="virt",
        ticks=_MICROSECONDS * 1000,
    ),
)
DEVICES = {device.name: device for device in _ALL}


def find_device(name: str) -> Device:
    if name not in DEVICES:
        raise ValueError(f"device must be one of {', '.join(DEVICES)}, not {name!r}")
    return DEVICES[name]
