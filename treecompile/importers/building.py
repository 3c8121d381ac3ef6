"""What importers share when they put a model together."""

from collections.abc import Collection, Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from ..model import UnsupportedModelError
from ..model.features import Feature
from ..model.floats import floor32, last_true
from ..model.steps import Step, run_steps


class Features:
    """Numbers derived features as they are added. Equal ones share a number."""

    def __init__(self, n_inputs: int) -> None:
        self._n_inputs = n_inputs
        self._added: list[Feature] = []
        self._numbers: dict[Any, int] = {}

    def add(self, feature: Feature) -> int:
        fields = (value.tobytes() if isinstance(value, np.ndarray) else value for value in vars(feature).values())
        # A NaN equals nothing, not even itself.
        key = (type(feature), *(value if value == value else None for value in fields))
        if key not in self._numbers:
            self._numbers[key] = self._n_inputs + len(self._added)
            self._added.append(feature)
        return self._numbers[key]

    def all(self) -> tuple[Feature, ...]:
        return tuple(self._added)


def label_cut(link: Sequence[Step], threshold: float = 0.5, dtype: DTypeLike = np.float64) -> float:
    """The largest total that a rising ``link`` maps to ``threshold`` or less. With it, a label needs no link."""
    cut = last_true(lambda x: run_steps(link, x.astype(dtype)[:, None])[:, 0] <= threshold, 1)[0]
    return float(floor32(cut) if dtype == np.float32 else cut)


def bit_positions(words: Any) -> np.ndarray:
    """The positions of the ones in a bit set of 32-bit words."""
    return np.flatnonzero(np.unpackbits(np.ascontiguousarray(words, "<u4").view(np.uint8), bitorder="little"))


def require_known(found: Iterable[Any], known: Collection[Any], what: str) -> None:
    if unknown := [item for item in found if item not in known]:
        raise UnsupportedModelError(f"{what} {unknown[0]!r:.60} is not supported")


def require(condition: Any, fault: str) -> None:
    """For a rule of a file format that a reader would not trip over by itself."""
    if not condition:
        raise ValueError(fault)
