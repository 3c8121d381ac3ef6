"""The totals of a model's leaves, and the ids of those leaves."""

from collections.abc import Callable, Iterable
from functools import cached_property, partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...model import NONE
from .cases import Cases
from .conditions import Conditions
from .features import Features
from .plan import Role
from .writer import Writer


class Totals:
    def __init__(self, features: Features, writer: Writer, with_ids: bool) -> None:
        self._features, self._writer = features, writer
        self._model = features.model
        self._forest = forest = self._model.forest
        self._cases = Cases(forest, Conditions(features, writer), writer)
        self.has_constant_leaves = not forest.has_forks and not forest.has_formulas
        # Where a tree is asked for several things, it finds its leaf once, and each thing is looked up.
        several = with_ids or (forest.width > 1 and bool(writer.dialect.element))
        self._looks_up = several and self.has_constant_leaves and not writer.bare

    def by_leaf(self, values: np.ndarray, spell: Callable[[Any], str]) -> str:
        """For a lone tree, the constant of the leaf that a row reaches. ``values`` has one for each leaf."""
        return self._cases.write(self._at_leaves(map(spell, values.tolist())), [0])[0]

    def ids(self, shared: bool) -> list[str]:
        """``shared`` says that the query also computes the totals."""
        ids = self._forest.id.astype(str).astype(object)
        return self._per_tree(ids, shared and self._looks_up, mixes=False)

    def totals(self) -> list[str]:
        writer, scoring = self._writer, self._model.scoring
        values = [self._per_tree(self._values(at), self._looks_up, mixes=True) for at in range(self._forest.width)]
        if scoring.median_weights is not None:
            return [self._median(values[0], scoring.median_weights)]
        terms = [[writer.double(start)] if start else [] for start in scoring.start]
        apart = writer.dialect.by_columns
        for tree, output in enumerate(self._forest.output.tolist()):
            for at, texts in enumerate(values):
                text = texts[tree]
                terms[output + at].append(writer.define(f"tree_{tree}", text, Role.TREES) if apart else text)
        add = writer.total32 if scoring.magnifies_rounding else partial(writer.total, role=Role.TREES)
        return [add(f"total_{at}", some or [writer.double(0.0)]) for at, some in enumerate(terms)]

    def _at_leaves(self, texts: Iterable[str]) -> NDArray[np.object_]:
        results = np.full(self._forest.n_nodes, "", object)
        results[self._forest.is_leaf] = list(texts)
        return results

    def _values(self, column: int) -> NDArray[np.object_]:
        forest, writer = self._forest, self._writer
        results = self._at_leaves(map(writer.double, forest.value[forest.is_leaf, column].tolist()))
        if forest.formula is not None:
            for node in np.flatnonzero(forest.formula != NONE).tolist():
                results[node] = writer.math.first_known(self._features.values[forest.formula[node]], results[node])
        return results

    def _per_tree(self, results: NDArray[np.object_], looks_up: bool, mixes: bool) -> list[str]:
        if not looks_up:
            return self._cases.write(results, range(self._forest.n_trees), mixes)
        return [self._writer.element(results[leaves].tolist(), position) for leaves, position in self._positions]

    @cached_property
    def _positions(self) -> list[tuple[np.ndarray, str]]:
        """Each tree's leaves, and the position among them of the one that a row reaches."""
        forest = self._forest
        leaves = np.split(np.flatnonzero(forest.is_leaf), ((forest.sizes + 1) // 2).cumsum()[:-1])
        numbers = self._at_leaves(str(at) for some in leaves for at in range(1, len(some) + 1))
        texts = self._cases.write(numbers, range(forest.n_trees))
        positions = [self._writer.define(f"position_{tree}", text, Role.TREES) for tree, text in enumerate(texts)]
        return list(zip(leaves, positions, strict=True))

    def _median(self, texts: list[str], weights: tuple[float, ...]) -> str:
        """Sorts by counting, so that the weights are added in the source's order."""
        define, math, places = self._writer.define, self._writer.math, range(len(texts))
        values = [define(f"tree_{tree}", text, Role.TREES) for tree, text in enumerate(texts)]
        ranks = self._writer.ranks(values, "trees for a weighted median")
        spelt = [self._writer.double(weight) for weight in weights]
        ordered = [define(f"weight_{place}", math.matched(place, ranks, spelt), Role.COLUMN) for place in places]
        half = define("half_weight", math.arithmetic(math.total(ordered), "*", 0.5), Role.COLUMN)
        middle = define("middle_rank", math.first_reaching(ordered, half), Role.COLUMN)
        return define("total_0", math.matched(middle, ranks, values), Role.COLUMN)
