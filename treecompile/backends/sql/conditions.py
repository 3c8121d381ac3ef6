"""The test of each node, as a condition that is never true of a missing value unless it says so."""

from functools import cache

import numpy as np

from ...model import NONE, Input, Missing
from .features import Features
from .plan import Role
from .writer import Writer

# A lone tree names the categories of an input that has at most this many, as a person would.
_MOST_NAMED = 64
# Others test one bit of a few integers, which costs less than a search through a list.
_MOST_WORDS = 4


class Conditions:
    def __init__(self, features: Features, writer: Writer) -> None:
        self._features, self._writer = features, writer
        self._model = features.model
        forest = self._model.forest
        self._tests = list(zip(forest.feature.tolist(), forest.cut.tolist(), forest.set.tolist(), strict=True))
        self._word_bits = writer.dialect.word_bits
        self._missing = forest.missing.tolist()
        self._strict = cache(self._written)
        self._words = cache(self._defined_words)
        # An input that is refused when missing needs no thought for NULL in the trees.
        self.may_miss = self._model.allows_missing[forest.feature]

    def goes(self, node: int, left: bool) -> str:
        """True when a row takes that branch of ``node``, and that one alone."""
        condition = self._strict(*self._tests[node], left)
        if self._missing[node] == (Missing.LEFT if left else Missing.RIGHT) and self.may_miss[node]:
            return self._writer.trees.or_missing(condition, self._operand(node))
        return condition

    def _operand(self, node: int) -> str:
        feature, _, set_number = self._tests[node]
        by_name = set_number != NONE and self._named(feature)
        return self._features.cells[feature] if by_name else self._features.values[feature]

    def _named(self, feature: int) -> Input | None:
        column = self._model.definitions[feature]
        if self._model.forest.n_trees > 1 or not isinstance(column, Input) or column.ignored:
            return None
        return column if len(column.categories or ()) <= _MOST_NAMED else None

    def _written(self, feature: int, cut: float, set_number: int, left: bool) -> str:
        trees, value = self._writer.trees, self._features.values[feature]
        if set_number == NONE:
            return trees.compared(value, self._writer.double(cut), left)
        codes, n_codes = self._model.forest.sets[set_number], self._model.n_codes(feature) or 0
        if column := self._named(feature):
            if n_codes - 1 in codes:
                # The unseen categories have no name, so the other branch lists its own.
                codes, left = np.setdiff1d(np.arange(n_codes), codes), not left
            names = self._features.categories(column)
            return trees.listed(self._features.cells[feature], [names[code] for code in codes], left)
        if len(codes) < 2 or n_codes > self._word_bits * _MOST_WORDS or self._writer.bare:
            return trees.listed(value, codes.tolist(), left)
        bits = sum(1 << code for code in codes.tolist())
        masks = [(bits >> start) % 2**self._word_bits for start in range(0, n_codes, self._word_bits)]
        return trees.masked([pair for pair in zip(self._words(feature), masks, strict=True) if pair[1]], left)

    def _defined_words(self, feature: int) -> list[str]:
        """Integers that between them have the bit of the feature's code set."""
        writer, code, n_codes = self._writer, self._features.values[feature], self._model.n_codes(feature) or 0
        words = []
        for start in range(0, n_codes, self._word_bits):
            bits = [str(2 ** (at - start) if start <= at < start + self._word_bits else 0) for at in range(n_codes)]
            found = writer.search(code, [*map(str, range(n_codes - 1))], bits)
            words.append(writer.define(f"bits_{feature}", writer.math.unless_missing(code, None, found), Role.COLUMN))
        return words
