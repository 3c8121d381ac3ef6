"""Runs exported C on this machine."""

import numpy as np

from ...model import Output, Rows
from .literals import TEMPLATES, c_type
from .program import Program
from .threads import in_parts
from .toolchain import load_library

# About what one tree costs a row, most of it in mispredicted branches.
_TREE_CYCLES = 60


class HostEngine:
    def __init__(self, program: Program, threads: int | None = 1) -> None:
        self._threads, self._row_cycles = threads, _TREE_CYCLES * program.model.forest.n_trees
        self.input_dtype = program.input_dtype
        self._functions = program.api.functions
        self._ffi, self._library = load_library(program.files(), TEMPLATES.render("cffi.h.j2", api=program.api))

    def run(self, output: Output, rows: Rows) -> np.ndarray:
        function = self._functions[output]
        batch = getattr(self._library, f"{function.name}_batch")

        def fill(part: Rows, result: np.ndarray) -> None:
            arrays = typed_matrix(part, self.input_dtype), result
            inputs, outputs = (self._ffi.from_buffer(f"{c_type(array.dtype)}[]", array) for array in arrays)
            batch(inputs, len(part), outputs)

        results = np.empty((len(rows), function.width), function.dtype)
        in_parts(fill, rows, results, row_cycles=self._row_cycles, threads=self._threads, most_rows=len(rows))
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
