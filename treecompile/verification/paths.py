"""Finds input values that take rows to chosen nodes."""

from dataclasses import dataclass

import numpy as np

from ..model import NONE, Input, Missing, Model
from ..model.features import Band, Bucket, Truncate
from ..model.floats import Floats
from ..model.nodes import Flags, Ints
from ..model.reference import Reference

_CANDIDATES_AT_ONCE = 64


@dataclass(frozen=True)
class Grid:
    """The values that one input type can hold."""

    dtype: np.dtype

    @property
    def has_nan(self) -> bool:
        return self.dtype.kind == "f"

    def nearest(self, values: Floats) -> Floats:
        with np.errstate(all="ignore"):
            if self.has_nan:
                return values.astype(self.dtype).astype(np.float64)
        return np.floor(values).clip(np.iinfo(self.dtype).min, np.iinfo(self.dtype).max)

    def beside(self, values: Floats, direction: int) -> Floats:
        if not self.has_nan:
            return self.nearest(values + direction)
        with np.errstate(all="ignore"):
            return np.nextafter(values.astype(self.dtype), self.dtype.type(direction * np.inf)).astype(np.float64)

    def around(self, values: Floats) -> Floats:
        values = self.nearest(values)
        return np.concatenate([values, self.beside(values, 1), self.beside(values, -1)])


class Solver:
    """Works on a lowered model, and on its tests that depend on one input alone, which are all but a few."""

    def __init__(self, model: Model, grid: Grid, rng: np.random.Generator) -> None:
        self.model, self.grid, self.rng = model, grid, rng
        self._reference = Reference(model)
        # For each feature, the one input that it depends on, or NONE.
        owner = list(range(model.n_inputs))
        self._derived: list[list[int]] = [[] for _ in owner]
        for number, feature in enumerate(model.features, model.n_inputs):
            owners = {owner[source] for source in feature.sources}
            owner.append(owners.pop() if len(owners) == 1 else NONE)
            if owner[-1] != NONE:
                self._derived[owner[-1]].append(number)
        self.owner = np.array([*owner, NONE])[model.forest.feature]
        self._nodes = _groups(self.owner, model.n_inputs)

    def special_values(self, index: int) -> Floats:
        """The values of an input, other than its cuts, at which some test can change its answer."""
        column, forest = self.model.inputs[index], self.model.forest
        values = [np.array([np.nan] if column.allows_missing and self.grid.has_nan else [])]
        if column.categories is not None:
            known = np.arange(len(column.categories)) if column.is_text else np.array(column.categories, np.float64)
            values += [known, np.floor([known.max(initial=-1) + 1] * column.allows_unseen)]
        for feature in (self.model.definitions[number] for number in self._derived[index]):
            if isinstance(feature, Band):
                values.append(self.grid.around(np.array([feature.low, feature.high])))
            elif isinstance(feature, Bucket):
                values.append(self.grid.around(feature.cuts))
            elif isinstance(feature, Truncate):
                sets = np.unique(forest.set[self._nodes[index]])
                members = np.concatenate([[0], *(forest.sets[number] for number in sets[sets != NONE])])
                values += [members, members + 1.0, self.grid.around(np.array([-1.0, 1.0, feature.size]))]
        unique = np.unique(self.grid.nearest(np.concatenate(values)))
        if column.categories is not None and not column.allows_unseen:
            return unique[column.feature_values(unique) != len(column.categories)]
        return unique

    def values(self, index: int) -> Floats:
        """A value of the input in each range that its tests tell apart."""
        if self.model.inputs[index].categories is not None:
            return self.special_values(index)
        cuts = self.grid.nearest(np.append(self.model.forest.cut[self._nodes[index]], 0))
        return np.unique(np.concatenate([cuts, self.grid.beside(cuts, 1), self.special_values(index)]))

    def steer(self, matrix: Floats, nodes: Ints) -> Flags:
        """Changes row ``i`` so that it reaches ``nodes[i]``. Returns the rows for which no value would do."""
        rows, tests, go_left = self._paths(nodes)
        stuck = np.zeros(len(nodes), bool)
        for index, steps in enumerate(_groups(self.owner[tests], self.model.n_inputs)):
            if steps.size:
                stuck[self._steer_input(index, matrix[:, index], rows[steps], tests[steps], go_left[steps])] = True
        return stuck

    def _paths(self, nodes: Ints) -> tuple[Ints, Ints, Flags]:
        """Each step from a root to each node: whose step it is, the split, and whether it goes left."""
        forest = self.model.forest
        rows = np.arange(len(nodes))
        steps = []
        while rows.size:
            climbs = forest.parent[nodes] != NONE
            rows, children = rows[climbs], nodes[climbs]
            nodes = forest.parent[children]
            steps.append((rows, nodes, forest.left[nodes] == children))
        rows, tests, go_left = map(np.concatenate, zip(*steps, strict=True))
        return rows, tests, go_left

    def _steer_input(self, index: int, column: Floats, rows: Ints, tests: Ints, go_left: Flags) -> Ints:
        def failing(steps: Ints) -> Ints:
            wrong = ~self._follows(index, column[rows[steps], None], tests[steps], go_left[steps])[:, 0]
            return steps[np.isin(rows[steps], rows[steps[wrong]])]

        # Most paths only bound the input, so move it to the nearer bound.
        steps = failing(np.arange(len(rows)))
        if self.model.inputs[index].categories is None:
            bounds = steps[self.model.forest.set[tests[steps]] == NONE]
            cuts, left = self.grid.nearest(self.model.forest.cut[tests[bounds]]), go_left[bounds]
            np.fmax.at(column, rows[bounds][~left], self.grid.beside(cuts[~left], 1))
            np.fmin.at(column, rows[bounds][left], cuts[left])
            steps = failing(steps)

        plain = self.model.inputs[index].categories is None and not self._derived[index]
        candidates = self.rng.permutation(self.special_values(index) if plain else self.values(index))
        steps = steps[rows[steps].argsort(kind="stable")]
        for start in range(0, len(candidates), _CANDIDATES_AT_ONCE):
            if not steps.size:
                break
            tried = candidates[start : start + _CANDIDATES_AT_ONCE]
            waiting, first = np.unique(rows[steps], return_index=True)
            fits = np.logical_and.reduceat(self._follows(index, tried[None], tests[steps], go_left[steps]), first)
            solved = fits.any(axis=1)
            column[waiting[solved]] = tried[(fits * (1 + self.rng.random(fits.shape))).argmax(axis=1)[solved]]
            steps = steps[~np.isin(rows[steps], waiting[solved])]
        return rows[steps]

    def _follows(self, index: int, encoded: Floats, tests: Ints, go_left: Flags) -> Flags:
        """Whether each test sends each value the wanted way. ``encoded`` has one row, or one for each test."""
        forest = self.model.forest
        values = {index: self.model.inputs[index].feature_values(encoded.ravel())}
        with np.errstate(all="ignore"):
            for number in self._derived[index]:
                feature = self.model.definitions[number]
                assert not isinstance(feature, Input) and hasattr(feature, "compute")
                values[number] = feature.compute(*(values[source] for source in feature.sources))
        x = np.empty((len(tests), encoded.shape[1]))
        for number, computed in values.items():
            np.copyto(x, computed.reshape(encoded.shape), where=(forest.feature[tests] == number)[:, None])
        left = self._reference.goes_left(np.repeat(tests, x.shape[1]), x.ravel()).reshape(x.shape)
        return (left == go_left[:, None]) & ~(np.isnan(x) & (forest.missing[tests] == Missing.BOTH)[:, None])


def _groups(keys: Ints, count: int) -> list[np.ndarray]:
    """The positions of each key from 0 to ``count - 1``."""
    order = keys.argsort(kind="stable")
    return np.split(order, np.searchsorted(keys[order], np.arange(count)))[1:]
