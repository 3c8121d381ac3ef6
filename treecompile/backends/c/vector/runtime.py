"""Calls the built kernels through cffi, on users' data where it lies."""

from collections.abc import Callable
from functools import partial, update_wrapper
from typing import Any, cast

import numpy as np

from ....model import Model, Output, Predictor, Rows
from ....model.predictor import result_dtype, row_shape
from ..threads import THREAD_CYCLES, in_parts
from ..toolchain import load_library
from .program import ELEMENT_TYPES, OUTPUTS, Program

_DECLARATION = "int64_t run_rows(void *, int, int, void *, size_t, void *);"
_TYPE_NUMBER = {np.dtype(name): number for number, name in enumerate(ELEMENT_TYPES)}
_MATRIX_TYPES = {dtype: _TYPE_NUMBER[dtype] for dtype in map(np.dtype, ("float32", "float64"))}
_COLUMNS = len(ELEMENT_TYPES)
_METHODS = dict(zip(OUTPUTS, ("predict", "predict_proba", "predict_raw", "apply"), strict=True))

_FEW_ROWS = 32
# Input that needs converting is converted this many cells at a time.
_CONVERTED_CELLS = 2**20


class VectorKernel:
    """The engine. The model is data that the kernels read, so a larger one takes no longer to build."""

    small_batches = (1, 3, 11)

    def __init__(self, model: Model, threads: int | None) -> None:
        self.model, self.threads = model, threads
        program = Program(model)
        self.row_cycles = program.row_cycles
        self.ffi, self._library = load_library({"model.c": program.library_source()}, _DECLARATION)
        self._arrays = list(program.tables.arrays.values())
        self._addresses = np.array([array.ctypes.data for array in self._arrays], np.uintp)

    def caller(self, kind: int, output: int) -> Callable[..., int]:
        """The C function that takes data of this kind, a count of rows and their results."""
        return partial(self._library.run_rows, self.ffi.from_buffer(self._addresses), kind, output)

    def run(self, output: Output, rows: Rows) -> np.ndarray:
        result = np.empty((len(rows), self.model.widths[output]), result_dtype(self.model, output))
        self.fill(output, rows, result)
        return result

    def fill(self, output: Output, rows: Rows, result: np.ndarray) -> None:
        most_rows = len(rows) if _lies_ready(rows) else _CONVERTED_CELLS // self.model.n_inputs
        work = partial(self._fill_part, output)
        in_parts(work, rows, result, row_cycles=self.row_cycles, threads=self.threads, most_rows=most_rows)

    def _fill_part(self, output: Output, rows: Rows, result: np.ndarray) -> None:
        # A few rows are sooner copied than described.
        array = rows.matrix() if len(rows) <= _FEW_ROWS else rows.array
        kept: list[np.ndarray] = []
        if array is not None and array.dtype not in _TYPE_NUMBER:
            array = array.astype(np.float64)
        if array is None:
            data = np.array([_describe(*rows.stored(index), kept) for index in range(self.model.n_inputs)], np.int64)
        elif array.flags.c_contiguous and array.dtype in _MATRIX_TYPES:
            data = array
        else:
            data = np.tile(np.array(_describe(array[:, 0], None, kept), np.int64), (array.shape[1], 1))
            data[:, 0] += np.arange(array.shape[1]) * array.strides[1]
        kind = _MATRIX_TYPES[data.dtype] if data is array else _COLUMNS
        buffer = self.ffi.from_buffer
        refused = self.caller(kind, OUTPUTS.index(output))(buffer(data), len(rows), buffer(result))
        if refused < 0:
            raise MemoryError("there is no memory for the predictor's work space")
        if refused:
            rows.refuse_unscorable()


class VectorPredictor(Predictor):
    """The kernels check rows and bound their memory themselves, and a plain array goes straight to them."""

    engine: VectorKernel

    def __init__(self, model: Model, build: Callable[[Model], VectorKernel]) -> None:
        super().__init__(model, build)
        self._shortcuts = {output: self._shortcut(output) for output in model.widths}
        # This saves two calls, which is much of the time of one row.
        for output, shortcut in self._shortcuts.items():
            setattr(self, _METHODS[output], update_wrapper(shortcut, getattr(self, _METHODS[output])))

    def answer(self, output: Output, X: Any) -> Any:
        result_dtype(self.model, output)
        return self._shortcuts[output](X)

    def _fill(self, output: Output, rows: Rows, result: np.ndarray) -> None:
        self._kernel(rows.dtypes).fill(output, rows, result)

    def _shortcut(self, output: Output) -> Callable[[Any], Any]:
        """A function that answers a small float array with as little Python as possible, and passes on all else."""
        model, general = self.model, partial(super().answer, output)
        decision = model.scoring.decision
        if not model.schema.arrays_are_encoded or (decision and len(decision.classes) > 1):
            return general
        most_rows = 2 * THREAD_CYCLES // self.engine.row_cycles
        classes = decision.classes[0] if decision and output == "prediction" else None
        n_inputs, shape, dtype = model.n_inputs, row_shape(model, output), result_dtype(model, output)
        ndarray, empty, buffer, number = np.ndarray, np.empty, self.engine.ffi.from_buffer, OUTPUTS.index(output)
        calls: dict[np.dtype, Callable[..., int]] = {}

        def shortcut(X: Any) -> Any:
            if type(X) is not ndarray or X.ndim != 2:
                return general(X)
            count, width = X.shape
            call = calls.get(X.dtype)
            if call is None and X.dtype in _MATRIX_TYPES:
                call = calls[X.dtype] = self._kernel((X.dtype,) * n_inputs).caller(_MATRIX_TYPES[X.dtype], number)
            if call and width == n_inputs and count <= most_rows:
                result = empty((count, *shape) if shape else count, dtype)
                data = buffer(X) if count > _FEW_ROWS and X.flags.c_contiguous else X.tobytes()
                if not call(data, count, buffer(result)):
                    return result if classes is None else classes[result]
            return general(X)

        return shortcut

    def _kernel(self, dtypes: tuple[np.dtype, ...]) -> VectorKernel:
        return cast(VectorKernel, self.engine_for(dtypes))


def _lies_ready(rows: Rows) -> bool:
    """Whether the kernels can read the rows without a copy."""
    if rows.whole is None:
        return all(source.data.dtype in _TYPE_NUMBER for source in rows.sources)
    rounded = rows.schema.rounds_integer_arrays and rows.whole.dtype.kind in "iu"
    return isinstance(rows.whole, np.ndarray) and rows.whole.dtype in _TYPE_NUMBER and not rounded


def _describe(data: np.ndarray, numbers: np.ndarray | None, kept: list[np.ndarray]) -> tuple[int, int, int, int]:
    """The C struct ``source`` for one column. What it points to is added to ``kept``."""
    if data.dtype not in _TYPE_NUMBER:
        data = data.astype(np.float64 if numbers is None else np.int64)
    kept.append(data)
    lookup = 0
    if numbers is not None:
        # Position -1 means the last entry.
        kept.append(np.concatenate([numbers[-1:], numbers], dtype=np.float64))
        lookup = kept[-1].ctypes.data + kept[-1].itemsize
    return data.ctypes.data, lookup, data.strides[0], _TYPE_NUMBER[data.dtype]
