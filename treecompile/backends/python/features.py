"""The list ``x`` of generated code: a row's inputs, then the derived features that its tests need."""

import keyword

import numpy as np

from ...model import NONE, Model
from ...model.features import Feature
from ...model.floats import Floats, float32_cut, floor32
from ...model.reference import with_sources
from ..names import identifiers


class Features:
    def __init__(self, model: Model) -> None:
        forest = model.forest
        formulas = [] if forest.formula is None else np.setdiff1d(forest.formula, [NONE]).tolist()
        terms = [source for number in formulas for source in model.features[number - model.n_inputs].sources]
        # A leaf's formula is left out, and is computed only when a row reaches that leaf.
        listed = with_sources(model, np.append(forest.feature, terms).astype(np.int32))
        listed[: model.n_inputs] = True
        # Each feature's position in `x`.
        self.slot = listed.cumsum() - 1
        moved = [feature.reading(self.slot[list(feature.sources)].tolist()) for feature in model.features]
        self.derived: list[Feature] = [moved[index] for index in np.flatnonzero(listed[model.n_inputs :])]
        self.formulas: dict[int, Feature] = {number: moved[number - model.n_inputs] for number in formulas}
        self.names = identifiers(
            [*model.schema.names, *(type(feature).__name__.lower() for feature in self.derived)],
            reserved=[*keyword.kwlist, "x", "set", "float"],
        )
        # Rounding `x` to float32 first, as such a model's source does, lets every cut be a short number.
        self.rounded = not formulas and _only_tells_float32_apart(forest.cut[~forest.is_leaf & (forest.set == NONE)])
        self.cuts = _shortest_cuts(forest.cut) if self.rounded else forest.cut


def _only_tells_float32_apart(cuts: Floats) -> bool:
    return bool(cuts.size) and np.array_equal(float32_cut(cuts), cuts)


def _shortest_cuts(cuts: Floats) -> Floats:
    """The numbers with the fewest digits that lie between the same two float32 values as ``cuts``."""
    distinct, inverse = np.unique(cuts, return_inverse=True)
    pending = np.arange(len(distinct))
    for digits in range(6, 10):
        short = np.array([float(f"{cut:.{digits}g}") for cut in distinct[pending].tolist()])
        fits = floor32(short) == floor32(distinct[pending])
        distinct[pending[fits]], pending = short[fits], pending[~fits]
    return distinct[inverse]
