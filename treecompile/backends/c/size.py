"""What a model's predict function costs on a chip, measured by building and running it."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ...model import UnsupportedModelError, read_rows
from .cross import Objects
from .emulator import EmulatedEngine
from .host import typed_matrix
from .program import Program
from .samples import sample_rows

_SAMPLE_ROWS, _MOST_ROWS, _TIE_ROWS = 500, 2000, 20


@dataclass(frozen=True)
class Size:
    """Memory is in bytes, and work in ``counts``. What takes a run is None if the code does not fit the chip."""

    device: str
    layout: str
    # With everything that it links from the C library.
    flash: int
    ram: int
    counts: str
    stack: int | None = None
    mean: float | None = None
    worst: int | None = None
    # The most that a row took when made to settle a tie among all classes. None for a model that never has to.
    tie: int | None = None


def flash(program: Program) -> int:
    """Needs the cross-compiler alone."""
    assert program.device is not None
    return Objects(program.device, program.files()).alone(program.api.functions["prediction"].name).flash


def measure(program: Program, X: Any = None) -> Size:
    device, matrix = program.device, _rows(program, X)
    assert device is not None
    engine = EmulatedEngine(device, program.api, program.files())
    image = engine.objects.alone(program.api.functions["prediction"].name)
    size = Size(device.name, program.layout, image.flash, image.ram, device.counts)
    try:
        records = engine.records("prediction", matrix)
        work = np.rint(records["ticks"] / device.ticks)
        size = replace(size, stack=int(records["stack"].max()), mean=float(work.mean()), worst=int(work.max()))
        if program.methods["prediction"] == "fixed" and program.fixed.settles:
            tying = EmulatedEngine(device, program.api, replace(program, always_ties=True).files())
            ties = tying.records("prediction", matrix[:_TIE_ROWS])
            stack = int(max(ties["stack"].max(), records["stack"].max()))
            size = replace(size, stack=stack, tie=round(ties["ticks"].max() / device.ticks))
    except UnsupportedModelError:
        return size
    return size


def _rows(program: Program, X: Any) -> np.ndarray:
    if X is None:
        return sample_rows(program.model, program.input_dtype, _SAMPLE_ROWS)
    rows = read_rows(program.model.schema, X)
    if not len(rows):
        raise ValueError("X has no rows to measure with")
    return typed_matrix(rows.take(np.arange(0, len(rows), -(-len(rows) // _MOST_ROWS))), program.input_dtype)
