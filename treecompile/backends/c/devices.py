"""The chips that code can be made for, and the Debian packages that build and emulate each."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Device:
    name: str
    # The board's part of the test firmware.
    family: str
    # Ahead of "gcc", "size" and "objcopy".
    prefix: str
    flags: tuple[str, ...]
    compiler_packages: str
    emulator: str
    emulator_package: str
    machine: str
    flash: int
    ram: int
    # The default layout is the table beyond this many nodes, where branches would take over half of a common chip.
    most_branches: int
    # What the board's counter counts, and how often it ticks for each.
    counts: str = "instructions"
    ticks: float = 1.0


def _cortex(name: str, flags: str, machine: str, flash: int, ram: int, megahertz: int) -> Device:
    packages = "gcc-arm-none-eabi libnewlib-arm-none-eabi"
    options = ("-mthumb", "--specs=nano.specs", *flags.split())
    # QEMU is told to give each instruction 128 ns, and SysTick counts the board's clock.
    ticks = 0.128 * megahertz
    emulator = "qemu-system-arm"
    return Device(
        name, "cortex", "arm-none-eabi-", options, packages, emulator, emulator, machine, flash, ram, 8000, ticks=ticks
    )


_KB, _MB = 2**10, 2**20
DEVICES = {
    device.name: device
    for device in (
        _cortex("cortex-m0", "-mcpu=cortex-m0", "microbit", 256 * _KB, 16 * _KB, 16),
        _cortex("cortex-m3", "-mcpu=cortex-m3", "mps2-an385", 4 * _MB, 4 * _MB, 25),
        _cortex("cortex-m4f", "-mcpu=cortex-m4 -mfloat-abi=hard -mfpu=fpv4-sp-d16", "mps2-an386", 4 * _MB, 4 * _MB, 25),
        Device(
            name="avr",
            family="avr",
            prefix="avr-",
            flags=("-mmcu=atmega328p",),
            compiler_packages="gcc-avr avr-libc",
            emulator="simavr",
            emulator_package="simavr",
            machine="atmega328p",
            flash=32 * _KB,
            ram=2 * _KB,
            most_branches=500,
            counts="cycles",
        ),
        Device(
            name="riscv32",
            family="riscv",
            prefix="riscv64-unknown-elf-",
            flags=("-march=rv32imac", "-mabi=ilp32", "--specs=picolibc.specs"),
            compiler_packages="gcc-riscv64-unknown-elf picolibc-riscv64-unknown-elf",
            emulator="qemu-system-riscv32",
            emulator_package="qemu-system-misc",
            machine="virt",
            flash=4 * _MB,
            ram=4 * _MB,
            most_branches=8000,
            ticks=128,
        ),
    )
}


def find_device(name: str) -> Device:
    if name not in DEVICES:
        raise ValueError(f"device must be one of {', '.join(DEVICES)}, not {name!r}")
    return DEVICES[name]
