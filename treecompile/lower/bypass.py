"""Passes that remove the splits whose outcome does not matter."""

from dataclasses import replace

import numpy as np

from ..model import NONE, Forest, Missing, Model
from ..model.nodes import Ints


def drop_settled(model: Model, dtype: np.dtype) -> Model:
    """Removes the splits that send every integer of ``dtype`` the same way, and the forks that none can take."""
    if dtype.kind == "f":
        return model
    forest, limits = model.forest, np.iinfo(dtype)
    forest = replace(forest, missing=np.where(forest.feature < model.n_inputs, np.int8(Missing.RIGHT), forest.missing))
    on_input = ~forest.is_leaf & (forest.feature < model.n_inputs) & (forest.set == NONE)
    successor = np.select(
        [on_input & (forest.cut >= limits.max), on_input & (forest.cut < limits.min)],
        [forest.left, forest.right],
        np.arange(forest.n_nodes),
    )
    for splits in reversed(list(forest.levels())):
        successor[splits] = successor[successor[splits]]
    return replace(model, forest=_bypassed(forest, successor))


def merge_leaves(forest: Forest) -> Forest:
    """Replaces each subtree whose leaves all have one value by its first leaf. The other leaves' ids are lost."""
    successor = np.arange(forest.n_nodes)
    for splits in reversed(list(forest.levels())):
        left, right = successor[forest.left[splits]], successor[forest.right[splits]]
        same = forest.is_leaf[left] & forest.is_leaf[right] & (forest.value[left] == forest.value[right]).all(axis=1)
        successor[splits[same]] = left[same]
    return _bypassed(forest, successor)


def _bypassed(forest: Forest, successor: Ints) -> Forest:
    """The forest in which each node has become its ``successor``: itself, or one of its descendants."""
    moved = replace(forest, **forest.node_arrays(successor))
    return moved.relinked(forest.left[successor], forest.right[successor])
