"""The arrays and constants through which the kernels see a model."""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike

from ....model.nodes import Ints


@dataclass
class Tables:
    """Each array becomes a field of the C struct ``tables``, and each constant a macro."""

    arrays: dict[str, np.ndarray] = field(default_factory=dict)
    constants: dict[str, int] = field(default_factory=dict)

    def add(self, name: str, dtype: type, values: ArrayLike) -> None:
        self.arrays[name] = np.ascontiguousarray(values, dtype).ravel()

    def add_records(self, name: str, **fields: tuple[type, ArrayLike]) -> None:
        """An array of C structs. Each field is given as its type and its values."""
        columns = np.broadcast_arrays(*(np.asarray(values) for _, values in fields.values()))
        records = np.zeros(columns[0].size, np.dtype([(key, kind) for key, (kind, _) in fields.items()], align=True))
        for key, column in zip(fields, columns, strict=True):
            records[key] = column.ravel()
        self.arrays[name] = records

    def define(self, **constants: int | float | np.generic) -> None:
        self.constants.update({name: int(value) for name, value in constants.items()})


def bits_for(largest: ArrayLike) -> Ints:
    """The number of bits that each of these whole numbers takes."""
    return np.frexp(np.asarray(largest, np.float64))[1].astype(np.int64)
