"""What a model's predict function costs on a chip, measured by building and running it."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ...model import UnsupportedModelError, read_rows
from .cross import Objects
from .emulator import EmulatedEngine
from .program import Program
from .samples import sample_rows

_SAMPLE_ROWS, _MOST_ROWS, _SLOW_ROWS = 500, 2000, 20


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
    # The slower paths count towards the worst case and the stack, whether or not the rows take them.
    gaps = matrix[: _SLOW_ROWS if program.screened else 0].copy()
    gaps[:, program.screened[-1:]] = np.nan if gaps.size else 0
    try:
        runs = [engine.records("prediction", np.concatenate([matrix, gaps]))]
        if program.methods["prediction"] == "fixed" and program.fixed.settles:
            tying = EmulatedEngine(device, program.api, replace(program, always_ties=True).files())
            runs.append(tying.records("prediction", np.concatenate([matrix[:_SLOW_ROWS], gaps])))
    except UnsupportedModelError:
        return size
    work, *ties = (np.rint(records["ticks"] / device.ticks) for records in runs)
    return replace(
        size,
        stack=max(int(records["stack"].max()) for records in runs),
        mean=float(work[: len(matrix)].mean()),
        worst=int(work.max()),
        tie=int(ties[0].max()) if ties else None,
    )


def _rows(program: Program, X: Any) -> np.ndarray:
    if X is None:
        return sample_rows(program.model, program.input_dtype, _SAMPLE_ROWS)
    rows = read_rows(program.model.schema, X)
    if not len(rows):
        raise ValueError("X has no rows to measure with")
    return rows.take(np.arange(0, len(rows), -(-len(rows) // _MOST_ROWS))).typed(program.input_dtype)
