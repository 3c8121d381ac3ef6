"""The C target: branches or tables for any machine, fixed point for chips, and a vector kernel for batches."""

from functools import partial

from numpy.typing import DTypeLike

from ...model import Engine, Model, Predictor
from ..code import Code
from . import vector
from .devices import find_device
from .emulator import EmulatedEngine
from .host import HostEngine
from .packages import PACKAGES, packaged
from .program import Program, input_type


def export(
    model: Model,
    *,
    name: str,
    layout: str = "auto",
    device: str | None = None,
    input_dtype: DTypeLike | None = None,
    package: str | None = None,
) -> Code:
    """``NAME.h`` and ``NAME.c``.

    ``layout`` is "ifelse", "table" or "vector"; "auto" is "ifelse" unless the model is too large for it. A ``device``
    gives code for that chip. ``input_dtype`` is the type of a row's values: float64, or float32 on a device.
    ``package`` adds a self-test and the files of an "arduino" library or a "cmake" project.
    """
    if package is not None and package not in PACKAGES:
        raise ValueError(f"package must be one of {', '.join(PACKAGES)}, not {package!r}")
    if package == "arduino" and device is None:
        raise ValueError('an Arduino library needs a device, such as "avr" for an Uno or "cortex-m0" for a Zero')
    program = _program(model, name, layout, device, input_dtype)
    notes = []
    if layout == "vector" and isinstance(program, Program):
        notes.append(f"The vector layout does not suit this model, so it has the {program.layout} layout.")
    return Code(packaged(package, program.files(), program.api) if package else program.files(), tuple(notes))


def compile(
    model: Model,
    *,
    layout: str = "auto",
    threads: int | None = None,
    device: str | None = None,
    input_dtype: DTypeLike | None = None,
) -> Predictor:
    """Builds and runs the C: on this machine, where "auto" is the fastest layout, or on an emulated ``device``.

    The layout "exported" is whichever `export` chooses. With an ``input_dtype``, this runs the very files that `export`
    writes. Without one, the vector layout reads rows in their own type.
    """
    if device is not None or input_dtype is not None:
        model = model.for_types([input_type(input_dtype, device)] * model.n_inputs)
    elif layout in ("auto", "vector") and vector.suits(model):
        return vector.compile_vector(model, threads=threads)
    layout = "auto" if layout == "exported" else layout
    return Predictor(model, partial(_engine, layout=layout, device=device, input_dtype=input_dtype, threads=threads))


def _program(
    model: Model, name: str, layout: str, device: str | None, input_dtype: DTypeLike | None
) -> Program | vector.Standalone:
    if layout == "vector" and device is None:
        if vector.suits(model):
            return vector.Standalone(model, name, input_type(input_dtype, None))
        layout = "auto"
    return Program.of(model, name, layout, device, input_dtype)


def _engine(
    model: Model, layout: str, device: str | None, input_dtype: DTypeLike | None, threads: int | None
) -> Engine:
    program = _program(model, "model", layout, device, input_dtype)
    if device is not None:
        return EmulatedEngine(find_device(device), program.api, program.files())
    return HostEngine(program.api, program.files(), threads)
