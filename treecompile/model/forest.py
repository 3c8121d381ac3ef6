"""Trees as parallel arrays of binary nodes."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, fields, replace
from enum import IntEnum
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .errors import InvalidModelError
from .limits import MAX_DEPTH, MAX_NODES, require_within

Ints = NDArray[np.integer]
Flags = NDArray[np.bool_]

NONE = -1


class Missing(IntEnum):
    """Where a node sends a missing value."""

    RIGHT = 0
    LEFT = 1
    # The node's value is `left_share * left + (1 - left_share) * right`, and it reports its own id.
    BOTH = 2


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


# The arrays with an entry for each node that `Tree` and `Forest` share: their types, and what stands for "not given".
NODE_FIELDS: dict[str, tuple[type, float]] = {
    "feature": (np.int32, NONE),
    "cut": (np.float64, 0),
    "missing": (np.int8, Missing.RIGHT),
    "left_share": (np.float64, 0),
    "formula": (np.int32, NONE),
    "weight": (np.float64, np.nan),
    "impurity": (np.float64, np.nan),
    "gain": (np.float64, np.nan),
}


@dataclass(frozen=True, eq=False)
class Forest:
    """All the trees of a model, one after another, each breadth first.

    A node with ``set == -1`` sends a row left when ``x <= cut``. Any other sends it left when its code is in that set.
    """

    # For each tree: its first node, and the first of the `width` scores that it adds to.
    root: np.ndarray
    output: np.ndarray
    # For each node. The right child follows the left one, and a leaf has `left == feature == -1`.
    left: np.ndarray
    feature: np.ndarray
    cut: np.ndarray
    set: np.ndarray
    missing: np.ndarray
    # Shape (nodes, width). Only leaves count towards a score, and an inner node holds NaN where its source is silent.
    value: np.ndarray
    # What the source calls the node. The chain of tests that stands for one multiway split shares one id.
    id: np.ndarray
    # The ascending codes of each set.
    sets: tuple[np.ndarray, ...] = ()
    left_share: np.ndarray | None = None
    # A `Linear` feature that is the leaf's value, unless one of its sources is missing; -1 for a plain leaf.
    formula: np.ndarray | None = None
    # Training statistics, which never affect a prediction: the weight of a node's rows, and the gain of its split.
    weight: np.ndarray | None = None
    impurity: np.ndarray | None = None
    gain: np.ndarray | None = None

    @classmethod
    def of(cls, trees: Sequence[Tree]) -> "Forest":
        """Joins trees, and refuses any that is not a tree."""
        sizes = np.array([np.size(tree.left) for tree in trees], np.int64)
        if not trees or not sizes.all():
            raise InvalidModelError("the model has no trees, or a tree without nodes")
        require_within(int(sizes.sum()), MAX_NODES, "nodes")
        roots = np.cumsum(sizes) - sizes
        first, size = np.repeat(roots, sizes), np.repeat(sizes, sizes)

        def joined(name: str, dtype: type, default: Any) -> np.ndarray:
            return _join([getattr(tree, name) for tree in trees], sizes, name, dtype, default)

        children = np.stack([joined("left", np.int64, NONE), joined("right", np.int64, NONE)], axis=1)
        order, left = _breadth_first(roots, children, first, size)
        arrays = {
            name: joined(name, *form)[order]
            for name, form in NODE_FIELDS.items()
            if any(getattr(tree, name) is not None for tree in trees)
        }
        ids = [np.arange(np.size(tree.left)) if tree.id is None else tree.id for tree in trees]
        set_number, sets = _pool_sets(trees, roots, len(first))
        forest = cls(
            root=np.flatnonzero(order == first[order]).astype(np.int32),
            output=np.array([tree.output for tree in trees], np.int32),
            left=left,
            set=set_number[order],
            sets=sets,
            value=_join_values(trees, sizes)[order],
            id=_join(ids, sizes, "id", np.int32, NONE)[order],
            **arrays,
        )
        return forest.tidied()

    def __reduce__(self) -> tuple[Any, ...]:
        # Leaves out what is cached.
        return Forest, tuple(getattr(self, field.name) for field in fields(self))

    @property
    def n_trees(self) -> int:
        return len(self.root)

    @property
    def n_nodes(self) -> int:
        return len(self.left)

    @property
    def width(self) -> int:
        """How many consecutive scores each tree adds to."""
        return self.value.shape[1]

    @cached_property
    def is_leaf(self) -> NDArray[np.bool_]:
        return self.left == NONE

    @cached_property
    def right(self) -> Ints:
        return np.where(self.is_leaf, NONE, self.left + 1)

    @cached_property
    def sizes(self) -> Ints:
        """The number of nodes in each tree."""
        return np.diff(self.root, append=self.n_nodes)

    @cached_property
    def tree(self) -> Ints:
        """The tree of each node."""
        return np.repeat(np.arange(self.n_trees, dtype=np.int32), self.sizes)

    @cached_property
    def parent(self) -> Ints:
        parent = np.full(self.n_nodes, NONE, np.int32)
        splits = np.flatnonzero(~self.is_leaf)
        parent[self.left[splits]] = parent[self.right[splits]] = splits
        return parent

    @cached_property
    def depth(self) -> Ints:
        """The depth of each node; a root has 0."""
        depth = np.zeros(self.n_nodes, np.int32)
        for level, splits in enumerate(self.levels()):
            depth[self.left[splits]] = depth[self.right[splits]] = level + 1
        return depth

    @cached_property
    def has_forks(self) -> bool:
        """Whether some node sends a missing value both ways."""
        return bool((self.missing == Missing.BOTH).any())

    def levels(self) -> Iterator[Ints]:
        """The splits of all trees at depth 0, then those at depth 1, and so on."""
        nodes = self.root
        while (splits := nodes[~self.is_leaf[nodes]]).size:
            yield splits
            nodes = (self.left[splits, None] + [0, 1]).ravel()

    def relinked(self, left: Ints, right: Ints) -> "Forest":
        """The forest with these children in place of its own, to swap branches or to turn splits into leaves."""
        first = self.root[self.tree].astype(np.int64)
        children = np.where(left[:, None] == NONE, NONE, np.stack([left, right], axis=1) - first[:, None])
        order, new_left = _breadth_first(self.root, children, first, self.sizes[self.tree])
        names = [name for name in (*NODE_FIELDS, "set", "value", "id") if getattr(self, name) is not None]
        arrays = {name: getattr(self, name)[order] for name in names}
        root = np.flatnonzero(order == first[order]).astype(np.int32)
        return replace(self, root=root, left=new_left, **arrays).tidied()

    def tidied(self) -> "Forest":
        """Clears what nodes do not use, so that equal trees have equal arrays."""
        leaf = self.is_leaf
        set_number = np.where(leaf, NONE, self.set)
        tested = set_number != NONE
        used, set_number[tested] = np.unique(set_number[tested], return_inverse=True)
        return replace(
            self,
            feature=np.where(leaf, NONE, self.feature),
            cut=np.where(leaf | tested, 0.0, self.cut),
            missing=np.where(leaf, 0, self.missing),
            set=set_number,
            sets=tuple(self.sets[number] for number in used),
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
            number[root + node] = pool.setdefault(np.unique(np.asarray(codes, np.int32)).tobytes(), len(pool))
    return number, tuple(np.frombuffer(codes, np.int32) for codes in pool)


def _breadth_first(roots: Ints, children: Ints, first: Ints, size: Ints) -> tuple[Ints, Ints]:
    """The reachable nodes in `Forest` order, and their left children in that numbering.

    ``children`` are counted within each node's tree, which starts at ``first`` and has ``size`` nodes.
    """
    levels = [roots]
    reached = len(roots)
    while (splits := levels[-1][children[levels[-1], 0] != NONE]).size:
        pairs = children[splits]
        if ((pairs < 1) | (pairs >= size[splits, None])).any():
            raise InvalidModelError("a node's child is the root, or lies outside its tree")
        levels.append((pairs + first[splits, None]).ravel())
        reached += pairs.size
        if reached > len(first):
            break
        require_within(len(levels) - 1, MAX_DEPTH, "levels")
    order = np.concatenate(levels)
    if np.bincount(order).max() > 1:
        raise InvalidModelError("a node has several parents, or is its own ancestor")
    order = order[np.argsort(first[order], kind="stable")]
    position = np.zeros(len(first), np.int32)
    position[order] = np.arange(len(order))
    left = children[order, 0]
    return order, np.where(left == NONE, NONE, position[left + first[order]])
