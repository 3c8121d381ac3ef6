"""Turns each test on a function of one categorical feature, such as an encoder's output, into a category set."""

from dataclasses import replace

import numpy as np

from ..model import NONE, Input, Missing, Model
from ..model.features import ByType, Feature
from ..model.floats import Floats

# Past this many members, a set costs more than the look-up that it would save.
_LARGEST_SET = 256


def fold_codes(model: Model) -> Model:
    forest = model.forest
    chains = _chains(model)
    foldable = np.zeros(len(model.definitions) + 1, bool)
    foldable[list(chains)] = True
    # A set on a feature that is derived from no other codes is already in its final form.
    foldable_sets = foldable & np.array([bool(chains.get(number, (0, ()))[1]) for number in range(len(foldable))])
    nodes = np.flatnonzero(np.where(forest.set == NONE, foldable[forest.feature], foldable_sets[forest.feature]))
    if not nodes.size:
        return model

    feature, missing, set_number = forest.feature.copy(), forest.missing.copy(), forest.set.copy()
    swapped = np.zeros(forest.n_nodes, bool)
    pool = {codes.tobytes(): number for number, codes in enumerate(forest.sets)}
    sets = list(forest.sets)
    keys = np.stack([array[nodes] for array in (forest.feature, forest.cut, forest.set, forest.missing)], axis=1)
    _, group, counts = np.unique(keys, axis=0, return_inverse=True, return_counts=True)
    tested, values = NONE, np.empty(0)
    for alike in np.split(nodes[group.ravel().argsort()], counts.cumsum()[:-1]):
        node = alike[0]
        root, chain = chains[forest.feature[node]]
        if forest.feature[node] != tested:
            tested, values = forest.feature[node], _tabulate(model.n_codes(root) or 0, chain)
        sides = _sides(model, node, values)
        left, side = sides[:-1] == Missing.LEFT, sides[-1]
        swap = 2 * left.sum() > len(left) and side != Missing.BOTH
        codes = np.flatnonzero(left != swap).astype(np.int32)
        if (sides[:-1] == Missing.BOTH).any() or (chain and len(codes) > _LARGEST_SET):
            continue
        if codes.tobytes() not in pool:
            pool[codes.tobytes()] = len(sets)
            sets.append(codes)
        feature[alike], set_number[alike] = root, pool[codes.tobytes()]
        missing[alike], swapped[alike] = side ^ swap, swap
    folded = replace(forest, feature=feature, missing=missing, set=set_number, sets=tuple(sets))
    return replace(model, forest=folded.tidied().swapped(swapped))


def _chains(model: Model) -> dict[int, tuple[int, tuple[Feature, ...]]]:
    """For each feature that depends on one coded feature alone: that feature, and the steps from it."""
    chains: dict[int, tuple[int, tuple[Feature, ...]]] = {}
    for number, definition in enumerate(model.definitions):
        if not isinstance(definition, Input) and len(definition.sources) == 1 and definition.sources[0] in chains:
            root, chain = chains[definition.sources[0]]
            chains[number] = root, (*chain, definition)
        elif model.n_codes(number) is not None:
            chains[number] = number, ()
    return chains


def _tabulate(n_codes: int, chain: tuple[Feature, ...]) -> Floats:
    """The chain's value for each code, and last for a missing one."""
    values = np.append(np.arange(n_codes), np.nan)
    with np.errstate(all="ignore"):
        for step in chain:
            assert not isinstance(step, ByType)
            values = step.compute(values)
    return values


def _sides(model: Model, node: int, values: Floats) -> np.ndarray:
    forest = model.forest
    left = values <= forest.cut[node] if forest.set[node] == NONE else np.isin(values, forest.sets[forest.set[node]])
    return np.where(np.isnan(values), forest.missing[node], left).astype(np.int8)
