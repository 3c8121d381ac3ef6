"""Runs exported C on this machine."""

import numpy as np

from ...model import Output, Rows
from .literals import TEMPLATES, c_type
from .program import Program
from .toolchain import load_library


class HostEngine:
    def __init__(self, program: Program) -> None:
        self.input_dtype = program.input_dtype
        self._functions = program.api.functions
        self._ffi, self._library = load_library(program.files(), TEMPLATES.render("cffi.h.j2", api=program.api))

    def run(self, output: Output, rows: Rows) -> np.ndarray:
        function = self._functions[output]
        matrix = typed_matrix(rows, self.input_dtype)
        results = np.empty((len(rows), function.width), function.dtype)
        inputs, outputs = (self._ffi.from_buffer(f"{c_type(array.dtype)}[]", array) for array in (matrix, results))
        getattr(self._library, f"{function.name}_batch")(inputs, len(rows), outputs)
        return results


def typed_matrix(rows: Rows, dtype: np.dtype) -> np.ndarray:
    """The rows as generated code takes them. Floats are rounded to a float type, but must fit an integer type."""
    if dtype.kind == "f":
        return np.require(rows.matrix(dtype), requirements="A")
    matrix, limits = rows.matrix(), np.iinfo(dtype)
    ignored = [column.ignored for column in rows.schema.inputs]
    matrix = np.where(ignored, 0, matrix)
    wrong = ~((matrix == np.floor(matrix)) & (limits.min <= matrix) & (matrix <= limits.max))
    if wrong.any():
        row, column = np.argwhere(wrong)[0]
        raise ValueError(
            f"column {rows.schema.names[column]!r} holds {matrix[row, column]:g} in row {rows.start + row}, "
            f"but the code was made for {dtype} input"
        )
    return np.ascontiguousarray(matrix, dtype)
