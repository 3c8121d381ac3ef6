"""Trees as parallel arrays of binary nodes."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Any

import numpy as np

from .nodes import NODE_FIELDS, NONE, Flags, Ints, Missing, breadth_first
from .spans import starts
from .tree import Tree, forest_fields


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
        return cls(**forest_fields(trees)).tidied()

    @classmethod
    def joined(cls, forests: Sequence["Forest"]) -> "Forest":
        """The trees of forests of one width, one after another."""

        def linked(name: str, counts: list[int]) -> np.ndarray:
            pairs = zip((getattr(forest, name) for forest in forests), starts(counts).astype(np.int32), strict=True)
            return np.concatenate([links + (links != NONE) * first for links, first in pairs])

        def filled(name: str, dtype: type, default: float) -> np.ndarray:
            arrays = [(getattr(forest, name), forest.n_nodes) for forest in forests]
            return np.concatenate([np.full(size, default, dtype) if array is None else array for array, size in arrays])

        n_nodes = [forest.n_nodes for forest in forests]
        kept = [name for name in NODE_FIELDS if any(getattr(forest, name) is not None for forest in forests)]
        return cls(
            root=linked("root", n_nodes),
            left=linked("left", n_nodes),
            set=linked("set", [len(forest.sets) for forest in forests]),
            sets=tuple(codes for forest in forests for codes in forest.sets),
            **{name: np.concatenate([getattr(one, name) for one in forests]) for name in ("output", "value", "id")},
            **{name: filled(name, *NODE_FIELDS[name]) for name in kept},
        )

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
    def is_leaf(self) -> Flags:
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
        return self.path_sums(np.ones(self.n_nodes, np.int32))

    @cached_property
    def height(self) -> int:
        """The most splits on the way to a leaf, where a multiway split counts once."""
        return int(self.path_sums(self.starts_split.astype(np.int32)).max())

    @cached_property
    def has_forks(self) -> bool:
        """Whether some node sends a missing value both ways."""
        return bool((self.missing == Missing.BOTH).any())

    @cached_property
    def has_formulas(self) -> bool:
        return self.formula is not None and bool((self.formula != NONE).any())

    @cached_property
    def leaves_under(self) -> Ints:
        """The number of leaves at or below each node."""
        return self.subtree_sums(self.is_leaf.astype(np.int64))

    @cached_property
    def leaves_before(self) -> Ints:
        """For each node, how many leaves of its tree lie to its left."""
        before = np.zeros(self.n_nodes, np.int64)
        for splits in self.levels():
            before[self.left[splits]] = before[splits]
            before[self.right[splits]] = before[splits] + self.leaves_under[self.left[splits]]
        return before

    @cached_property
    def starts_split(self) -> Flags:
        """Marks the splits, leaving out the later links of each multiway chain."""
        return ~self.is_leaf & ((self.parent == NONE) | (self.id != self.id[self.parent]))

    def path_sums(self, values: np.ndarray) -> np.ndarray:
        """For each node, the sum of ``values`` over the splits above it."""
        sums = np.zeros_like(values)
        for splits in self.levels():
            sums[self.left[splits]] = sums[self.right[splits]] = sums[splits] + values[splits]
        return sums

    def subtree_sums(self, values: np.ndarray) -> np.ndarray:
        """For each node, the sum of ``values`` over itself and the nodes below."""
        sums = values.copy()
        for splits in reversed(list(self.levels())):
            left = self.left[splits]
            sums[splits] += sums[left] + sums[left + 1]
        return sums

    def node_arrays(self, nodes: Any) -> dict[str, Any]:
        """What these nodes hold, by the names of the fields, without their links."""
        arrays = {name: getattr(self, name) for name in (*NODE_FIELDS, "set", "value", "id")}
        return {name: array[nodes] for name, array in arrays.items() if array is not None}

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
        order, new_left = breadth_first(self.root, children, first, self.sizes[self.tree])
        root = np.flatnonzero(order == first[order]).astype(np.int32)
        return replace(self, root=root, left=new_left, **self.node_arrays(order)).tidied()

    def swapped(self, splits: Flags) -> "Forest":
        """With the branches of these splits exchanged. Their tests and missing sides must be reversed already."""
        if not splits.any():
            return self
        return self.relinked(np.where(splits, self.right, self.left), np.where(splits, self.left, self.right))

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
