"""Trees in the loose form in which importers and trainers hand them over."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .errors import InvalidModelError
from .limits import MAX_NODES, require_within
from .nodes import NODE_FIELDS, NONE, Ints, breadth_first


@dataclass(eq=False)
class Tree:
    """One tree as an importer or a trainer has it, for `Forest.of`. `Forest` explains the fields.

    The root is node 0, the others come in any order, and unreachable ones are dropped. A leaf has ``left == -1``. A
    single number stands for every node.
    """

    left: ArrayLike
    right: ArrayLike
    feature: ArrayLike
    cut: ArrayLike
    missing: ArrayLike
    # Shape (nodes,) or (nodes, width).
    value: ArrayLike
    # Each node's position, unless given.
    id: ArrayLike | None = None
    # For each node that tests a category, the codes that go left.
    sets: dict[int, ArrayLike] = field(default_factory=dict)
    left_share: ArrayLike | None = None
    formula: ArrayLike | None = None
    weight: ArrayLike | None = None
    impurity: ArrayLike | None = None
    gain: ArrayLike | None = None
    output: int = 0


def forest_fields(trees: Sequence[Tree]) -> dict[str, Any]:
    """The fields of the `Forest` of these trees. Any that is no tree is refused."""
    sizes = np.array([np.size(tree.left) for tree in trees], np.int64)
    if not trees or not sizes.all():
        raise InvalidModelError("the model has no trees, or a tree without nodes")
    require_within(int(sizes.sum()), MAX_NODES, "nodes")
    roots = np.cumsum(sizes) - sizes
    first, size = np.repeat(roots, sizes), np.repeat(sizes, sizes)

    def joined(name: str, dtype: type, default: Any) -> np.ndarray:
        return _join([getattr(tree, name) for tree in trees], sizes, name, dtype, default)

    children = np.stack([joined("left", np.int64, NONE), joined("right", np.int64, NONE)], axis=1)
    order, left = breadth_first(roots, children, first, size)
    arrays = {
        name: joined(name, *form)[order]
        for name, form in NODE_FIELDS.items()
        if any(getattr(tree, name) is not None for tree in trees)
    }
    ids = [np.arange(np.size(tree.left)) if tree.id is None else tree.id for tree in trees]
    set_number, sets = _pool_sets(trees, roots, len(first))
    return dict(
        root=np.flatnonzero(order == first[order]).astype(np.int32),
        output=np.array([tree.output for tree in trees], np.int32),
        left=left,
        set=set_number[order],
        sets=sets,
        value=_join_values(trees, sizes)[order],
        id=_join(ids, sizes, "id", np.int32, NONE)[order],
        **arrays,
    )


def _join(parts: Sequence[Any], sizes: Ints, name: str, dtype: type, default: Any) -> np.ndarray:
    arrays = [np.asarray(default if part is None else part) for part in parts]
    arrays = [array if array.ndim else np.full(size, array) for array, size in zip(arrays, sizes, strict=True)]
    if any(array.shape != (size,) for array, size in zip(arrays, sizes, strict=True)):
        raise InvalidModelError(f"a tree's {name!r} array does not have one entry for each node")
    return np.concatenate(arrays).astype(dtype, copy=False)


def _join_values(trees: Sequence[Tree], sizes: Ints) -> np.ndarray:
    values = [np.asarray(tree.value, np.float64) for tree in trees]
    values = [value.reshape(-1, 1) if value.ndim < 2 else value for value in values]
    if any(value.shape != (size, values[0].shape[1]) for value, size in zip(values, sizes, strict=True)):
        raise InvalidModelError("a tree does not have one value of the same width for each node")
    return np.concatenate(values)


def _pool_sets(trees: Sequence[Tree], roots: Ints, n_nodes: int) -> tuple[Ints, tuple[np.ndarray, ...]]:
    number = np.full(n_nodes, NONE, np.int32)
    pool: dict[bytes, int] = {}
    for tree, root in zip(trees, roots, strict=True):
        for node, codes in tree.sets.items():
            if not 0 <= node < np.size(tree.left):
                raise InvalidModelError("a category set belongs to a node that does not exist")
            members = np.asarray(codes, np.int32)
            # Most sets come in order, and checking that is far quicker than sorting them.
            in_order = members.ndim == 1 and (members[1:] > members[:-1]).all()
            number[root + node] = pool.setdefault((members if in_order else np.unique(members)).tobytes(), len(pool))
    return number, tuple(np.frombuffer(codes, np.int32) for codes in pool)
