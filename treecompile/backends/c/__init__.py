"""The C target: branches or tables for any machine, fixed point for chips, and a vector kernel for batches."""

from functools import partial

from numpy.typing import DTypeLike

from ...model import Engine, Model, Predictor
from ..code import Code
from .host import HostEngine
from .program import Program, input_type


def export(
    model: Model,
    *,
    name: str,
    layout: str = "auto",
    device: str | None = None,
    input_dtype: DTypeLike = None,
) -> Code:
    """``NAME.h`` and ``NAME.c``.

    ``layout`` is "ifelse", "table" or "vector"; "auto" is "ifelse" unless the model is too large for it. A ``device``
    gives code for that chip. ``input_dtype`` is the type of a row's values: float64, or float32 on a device.
    """
    if layout == "vector" and device is None:
        from .vector import export_vector

        return export_vector(model, name=name, input_dtype=input_type(input_dtype, device))
    return Code(Program.of(model, name, layout, device, input_dtype).files())


def compile(
    model: Model,
    *,
    layout: str = "auto",
    threads: int | None = None,
    device: str | None = None,
    input_dtype: DTypeLike = None,
) -> Predictor:
    """Builds and runs the C: on this machine, where "auto" is the vector kernel, or on an emulated ``device``.

    The layout "exported" is whichever `export` chooses. Only the vector kernel uses ``threads``. With ``input_dtype``,
    rows are converted to that type, and the code that `export` gives for it is what runs.
    """
    if device is None and (layout == "vector" or (layout == "auto" and input_dtype is None)):
        from .vector import compile_vector

        return compile_vector(model, threads=threads)
    if device is not None or input_dtype is not None:
        model = model.for_types([input_type(input_dtype, device)] * model.n_inputs)
    layout = "auto" if layout == "exported" else layout
    return Predictor(model, partial(_engine, layout=layout, device=device, input_dtype=input_dtype))


def _engine(model: Model, layout: str, device: str | None, input_dtype: DTypeLike) -> Engine:
    program = Program.of(model, "model", layout, device, input_dtype)
    return HostEngine(program)
