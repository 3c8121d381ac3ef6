"""The plan of one query, with the macros that write its expressions."""

import math
from collections.abc import Callable, Sequence
from functools import cache, partial
from typing import Any

from ...model import UnsupportedModelError
from .dialects import TEMPLATES, Dialect
from .plan import Plan, Role
from .spelling import double, literal

# The most branches that one CASE of a search has, and the most arguments that every engine allows a function.
_FAN_OUT = 16
_ARGUMENTS = 100
# The terms that one subquery adds to a sum. Planning time grows with the square of this.
_TERMS = 200
# The same for a sum in float32. With 200 of its casts at once, Spark runs out of memory.
_ROUNDED_TERMS = 50
# The SQL that sorts grows with the square of this.
_MOST_RANKED = 256


class Writer(Plan):
    def __init__(self, dialect: Dialect, *, bare: bool, spacious: bool) -> None:
        """``bare`` asks for formulas that use their operand once, and ``spacious`` for a line to each rule."""
        super().__init__(dialect)
        self.double: Callable[[float], str] = cache(partial(double, dialect))
        self.literal: Callable[[Any], str] = partial(literal, dialect)
        context = {"dialect": dialect, "double": self.double, "inf": math.inf, "bare": bare, "spacious": spacious}
        self.bare = bare
        self.trees = TEMPLATES.macros("trees.sql.j2", **context)
        self.math = TEMPLATES.macros("math.sql.j2", **context)

    def total(self, name: str, terms: Sequence[str], role: Role = Role.FORMULA) -> str:
        return self.define(name, self.chain(name, terms), role)

    def chain(self, name: str, terms: Sequence[str]) -> str:
        """The terms added in order. A long sum is carried from one subquery to the next."""
        size = self.dialect.max_terms if self.bare else _TERMS
        head = self.math.total(terms[:size])
        for start in range(size, len(terms), size):
            head = self.math.total([self.define(name, head, Role.PART), *terms[start : start + size]])
        return head

    def total32(self, name: str, terms: Sequence[str]) -> str:
        """The terms added in order, and rounded to float32 each time. Without a cast, each takes a subquery."""
        dialect, (head, *rest) = self.dialect, terms
        if not dialect.narrowed:
            for term in rest:
                head = self.math.round32(self.total(name, [head, term], Role.TREES))
            return self.define(name, head, Role.TREES)
        narrowed, add = dialect.narrowed.format, self.math.total
        head = narrowed(head)
        for count, term in enumerate(rest, 1):
            head = add([head, narrowed(term)]) if dialect.adds_narrow else narrowed(add([head, term]))
            head = head if count % _ROUNDED_TERMS else self.define(name, head, Role.PART)
        return self.define(name, dialect.widened.format(head), Role.TREES)

    def greatest(self, terms: Sequence[str]) -> str:
        while len(terms) > 1:
            terms = [self.math.greatest(terms[at : at + _ARGUMENTS]) for at in range(0, len(terms), _ARGUMENTS)]
        # DuckDB would compute it anew for each branch of a CASE.
        return self.define("highest", terms[0], Role.COLUMN)

    def ranks(self, values: Sequence[str], what: str) -> list[str]:
        """Each value's place in ascending order, counted from 0. Equal ones keep their order."""
        if len(values) > _MOST_RANKED:
            raise UnsupportedModelError(f"SQL sorts at most {_MOST_RANKED} {what}, and the model has {len(values):,}")
        return [self.define(f"rank_{at}", self.math.rank(values, at), Role.COLUMN) for at in range(len(values))]

    def search(self, x: str, bounds: Sequence[str], results: Sequence[str]) -> str:
        """The result at the first of the ascending ``bounds`` with ``x <= bound``, else the one after the last."""
        ends = [at for at in range(len(bounds)) if results[at] != results[at + 1]]
        bounds, results = [bounds[at] for at in ends], [*(results[at] for at in ends), results[-1]]
        while len(results) > 1:
            groups = [slice(at, at + _FAN_OUT) for at in range(0, len(results), _FAN_OUT)]
            results = [self.math.steps(x, bounds[group], results[group]) for group in groups]
            bounds = bounds[_FAN_OUT - 1 :: _FAN_OUT]
        return results[0]

    def element(self, values: Sequence[str], position: str) -> str:
        """The constant at a position counted from 1."""
        if self.dialect.element and len(set(values)) > 1:
            return self.math.element(values, position, whole=values[0].lstrip("-").isdigit())
        return self.search(position, [str(at) for at in range(1, len(values))], values)
