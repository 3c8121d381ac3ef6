"""The branches of a tree as people see them: a multiway split is one node, and tests on one feature are merged."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ..model import NONE, Missing, Model


class Condition(NamedTuple):
    """The values of one feature that take a branch: ``above < x <= at_most``, where None is no limit."""

    feature: int
    above: float | None = None
    at_most: float | None = None
    # A coded feature has no limits. Its code is one of these, or none of them if `negated`.
    codes: frozenset[int] = frozenset()
    negated: bool = True
    # The share of a row with a missing value that takes the branch.
    missing: float = 1.0

    def share(self, value: float) -> float:
        """How much of a row with this value takes the branch."""
        if math.isnan(value):
            return self.missing
        within = (self.above is None or value > self.above) and (self.at_most is None or value <= self.at_most)
        return float(within and (value in self.codes) != self.negated)

    def meet(self, other: "Condition") -> "Condition":
        """Both conditions at once."""
        if self.negated:
            codes = self.codes | other.codes if other.negated else other.codes - self.codes
        else:
            codes = self.codes - other.codes if other.negated else self.codes & other.codes
        above = max((limit for limit in (self.above, other.above) if limit is not None), default=None)
        at_most = min((limit for limit in (self.at_most, other.at_most) if limit is not None), default=None)
        negated = self.negated and other.negated
        return Condition(self.feature, above, at_most, codes, negated, self.missing * other.missing)


# At most one for each feature, in the order in which the features are first tested.
Conditions = dict[int, Condition]


class Branch(NamedTuple):
    node: int
    conditions: Conditions

    def share(self, values: np.ndarray) -> float:
        """How much of a row takes this branch, given the value of each feature."""
        return math.prod(condition.share(float(values[feature])) for feature, condition in self.conditions.items())


def branches(model: Model, node: int) -> list[Branch]:
    """The ways out of a split, from left to right."""
    forest = model.forest
    return list(_descend(model, node, stop_at_ids_other_than=forest.id[node]))


def leaves(model: Model, tree: int) -> Iterator[Branch]:
    """Each leaf of a tree with all the conditions on the way to it, from left to right."""
    return _descend(model, int(model.forest.root[tree]))


def walk(model: Model, tree: int, values: np.ndarray) -> Iterator[tuple[int, Branch, float]]:
    """The branches that a row takes: each with the split that it leaves, and the share of the row that takes it."""
    stack = [(NONE, Branch(int(model.forest.root[tree]), {}), 1.0)]
    while stack:
        _, taken, share = step = stack.pop()
        yield step
        if not model.forest.is_leaf[taken.node]:
            parts = [(branch, branch.share(values)) for branch in reversed(branches(model, taken.node))]
            stack += [(taken.node, branch, share * part) for branch, part in parts if part]


def check_tree(model: Model, tree: int) -> int:
    """The number of a tree, which may be counted from the end."""
    count = model.forest.n_trees
    if not isinstance(tree, int | np.integer) or not -count <= tree < count:
        raise ValueError(f"tree must be a whole number from 0 to {count - 1}, not {tree!r}")
    return int(tree) % count


def _descend(model: Model, start: int, stop_at_ids_other_than: int | None = None) -> Iterator[Branch]:
    forest = model.forest
    stack = [Branch(start, {})]
    while stack:
        node, conditions = branch = stack.pop()
        if forest.is_leaf[node] or stop_at_ids_other_than not in (None, forest.id[node]):
            yield branch
            continue
        left, right = _sides(model, node)
        for child, side in ((forest.right[node], right), (forest.left[node], left)):
            merged = conditions[side.feature].meet(side) if side.feature in conditions else side
            stack.append(Branch(int(child), {**conditions, side.feature: merged}))


def _sides(model: Model, node: int) -> tuple[Condition, Condition]:
    forest = model.forest
    feature, cut, missing = int(forest.feature[node]), float(forest.cut[node]), float(forest.missing[node])
    if missing == Missing.BOTH:
        assert forest.left_share is not None
        missing = float(forest.left_share[node])
    if (n_codes := model.n_codes(feature)) is None:
        return Condition(feature, at_most=cut, missing=missing), Condition(feature, above=cut, missing=1 - missing)
    members = np.flatnonzero(np.arange(n_codes) <= cut) if forest.set[node] == NONE else forest.sets[forest.set[node]]
    left = Condition(feature, codes=frozenset(members.tolist()), negated=False, missing=missing)
    return left, left._replace(negated=True, missing=1 - missing)
