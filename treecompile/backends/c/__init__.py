"""The C target: branches or tables for any machine, fixed point for chips, and a vector kernel for batches."""

from functools import partial

from numpy.typing import DTypeLike

from ...model import Engine, Model, Predictor
from ..code import Code
from . import vector
from .emulator import EmulatedEngine
from .host import HostEngine
from .packages import PACKAGES, packaged
from .program import Program, input_type
from .threads import check_threads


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
    is_vector, notes = layout == "vector" and device is None, []
    program = Program.of(model, name, "auto" if is_vector else layout, device, input_dtype)
    if is_vector and vector.suits(model):
        files = vector.export_vector(model, name=name, input_dtype=program.input_dtype)
    else:
        files = program.files()
        if is_vector:
            notes.append(f"The vector layout does not suit this model, so it has the {program.layout} layout.")
    return Code(packaged(package, files, program.api) if package else files, tuple(notes))


def compile(
    model: Model,
    *,
    layout: str = "auto",
    threads: int | None = None,
    device: str | None = None,
    input_dtype: DTypeLike | None = None,
) -> Predictor:
    """Builds and runs the C: on this machine, where "auto" is the fastest layout, or on an emulated ``device``.

    The layout "exported" is whichever `export` chooses. The vector layout reads rows in their own type, and the others
    convert them to ``input_dtype``.
    """
    check_threads(threads)
    if device is None and (layout == "vector" or (layout == "auto" and input_dtype is None)):
        if vector.suits(model):
            return vector.compile_vector(model, threads=threads)
        layout = "auto"
    if device is not None or input_dtype is not None:
        model = model.for_types([input_type(input_dtype, device)] * model.n_inputs)
    layout = "auto" if layout == "exported" else layout
    return Predictor(model, partial(_engine, layout=layout, device=device, input_dtype=input_dtype, threads=threads))


def _engine(
    model: Model, layout: str, device: str | None, input_dtype: DTypeLike | None, threads: int | None
) -> Engine:
    program = Program.of(model, "model", layout, device, input_dtype)
    if program.device:
        return EmulatedEngine(program.device, program.api, program.files())
    return HostEngine(program, threads)
