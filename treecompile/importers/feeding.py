"""`Rows` in the forms that source libraries take."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ..model import Rows


def as_array(rows: Rows) -> np.ndarray:
    """Numbers, in float32 if that is their common type. Categories are codes, if the source takes those."""
    matrix = rows.matrix(np.float32 if np.result_type(*set(rows.dtypes)) == np.float32 else np.float64).copy()
    for index, column in enumerate(rows.schema.inputs):
        if rows.schema.codes_in_arrays and column.categories is not None:
            matrix[:, index] = column.feature_values(rows.column(index))
    return matrix


def as_cells(rows: Rows, *, as_none: bool = False) -> np.ndarray:
    """An array with names in the text inputs, and NaN for a missing one, or None with ``as_none``."""
    if not any(column.is_text for column in rows.schema.inputs):
        return as_array(rows)
    return np.stack([_column(rows, index, as_none).astype(object) for index in range(len(rows.dtypes))], axis=1)


def as_frame(rows: Rows, names: Sequence[Any], *, category_type: bool = False, as_none: bool = False) -> Any:
    """A pandas table. With ``category_type``, its categorical inputs have that type, with any new categories last."""
    import pandas as pd

    columns = {}
    for index, (name, column) in enumerate(zip(names, rows.schema.inputs, strict=True)):
        cells = _column(rows, index, as_none)
        columns[name] = pd.Series(cells, dtype=cells.dtype)
        if category_type and column.categories is not None:
            codes, found = pd.factorize(cells)
            levels = list(dict.fromkeys([*column.categories, *found.tolist()]))
            position = {level: code for code, level in enumerate(levels)}
            recoded = np.array([*(position[level] for level in found.tolist()), -1])
            columns[name] = pd.Categorical.from_codes(recoded[codes], levels)
    return pd.DataFrame(columns)


def _column(rows: Rows, index: int, as_none: bool) -> np.ndarray:
    if rows.schema.inputs[index].is_text:
        return np.array([np.nan if cell is None and not as_none else cell for cell in rows.cells(index)], object)
    return rows.column(index)
