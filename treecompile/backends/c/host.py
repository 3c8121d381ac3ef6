"""Runs exported C on this machine."""

import numpy as np

from ...model import Output, Rows
from .interface import Interface
from .literals import TEMPLATES, c_type
from .threads import in_parts
from .toolchain import load_library

# About what one tree costs a row, most of it in mispredicted branches.
_TREE_CYCLES = 60


class HostEngine:
    def __init__(self, api: Interface, files: dict[str, str], threads: int | None) -> None:
        self._threads, self._row_cycles = threads, _TREE_CYCLES * api.model.forest.n_trees
        self.input_dtype = api.input_dtype
        self._functions = api.functions
        self._ffi, self._library = load_library(files, TEMPLATES.render("cffi.h.j2", api=api))

    def run(self, output: Output, rows: Rows) -> np.ndarray:
        function = self._functions[output]
        batch = getattr(self._library, f"{function.name}_batch")

        def fill(part: Rows, result: np.ndarray) -> None:
            arrays = part.typed(self.input_dtype), result
            inputs, outputs = (self._ffi.from_buffer(f"{c_type(array.dtype)}[]", array) for array in arrays)
            batch(inputs, len(part), outputs)

        results = np.empty((len(rows), function.width), function.dtype)
        in_parts(fill, rows, results, row_cycles=self._row_cycles, threads=self._threads, most_rows=len(rows))
        return results
