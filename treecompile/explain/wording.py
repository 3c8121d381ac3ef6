"""Conditions in words."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np

from ..model import Model
from ..model.features import Bucket
from .conditions import Condition
from .spelling import HUGE, Bound, exact_number, percent, short_bound
from .subjects import Subject, name_features


@dataclass(frozen=True)
class Style:
    at_most: str = "<="
    at_least: str = ">="
    above: str = ">"
    below: str = "<"
    equal: str = "="
    unequal: str = "!="
    among: str = "in"
    outside: str = "not in"
    most_categories: int | None = None
    # Of the weights in a sum.
    digits: int = 6
    exact: bool = False
    # Long cuts are rounded to about four digits, as far as that keeps them clear of each other.
    rounded: bool = False


# Text keeps to ASCII, which every terminal can print.
TEXT = Style()
EXACT = Style(digits=17, exact=True)
PAGE = Style(at_most="≤", at_least="≥", unequal="≠", most_categories=30)
PICTURE = replace(PAGE, most_categories=8, digits=3, rounded=True)
PLAIN = Style("at most", "at least", "above", "below", "", "not", "one of", "none of", most_categories=8)


class Phrase(NamedTuple):
    """``test`` is empty if no ordinary value passes. ``extras`` are the other things that do, such as "missing"."""

    test: str
    extras: tuple[str, ...]

    def __str__(self) -> str:
        return " or ".join(filter(None, [self.test, *self.extras])) or "never"


class Wording:
    """Words the conditions of a lowered model."""

    def __init__(self, model: Model, style: Style, show_missing: bool = True) -> None:
        self.model, self.style, self.show_missing = model, style, show_missing
        self.subjects: list[Subject] = name_features(model, style.digits)
        # The leaves below a node share most of their conditions.
        self.clause = lru_cache(maxsize=4096)(self._clause)

    def rule(self, conditions: Iterable[Condition]) -> str:
        return " and ".join(self.clauses(conditions))

    def clauses(self, conditions: Iterable[Condition]) -> list[str]:
        clauses = [*map(self.clause, conditions)]
        return ["never"] if "never" in clauses else clauses or ["always"]

    def phrase(self, condition: Condition, name: str = "", value: float = math.nan) -> Phrase:
        """With no ``name``, only what follows the feature's name. No number shown misplaces ``value``."""
        subject, definition = self.subjects[condition.feature], self.model.definitions[condition.feature]
        extras: list[str] = []
        if isinstance(definition, Bucket):
            test = " or ".join(filter(None, (self._interval(part, name) for part in _runs(condition, definition))))
        elif (n_codes := self.model.n_codes(condition.feature)) is not None:
            test, extras = self._membership(condition, n_codes - 1, name)
        else:
            test = self._interval(condition, name, value)
        if condition.missing and subject.allows_missing:
            extras.append("missing" if condition.missing == 1 else f"{percent(condition.missing)} of missing")
        return Phrase(test, tuple(extras) if self.show_missing or not test else ())

    def formulas(self, features: Iterable[int]) -> dict[str, str]:
        """What the short names among these features stand for."""
        subjects = (self.subjects[feature] for feature in features)
        return {subject.name: subject.formula for subject in subjects if subject.formula}

    def _clause(self, condition: Condition) -> str:
        name = self.subjects[condition.feature].name
        phrase = self.phrase(condition, name)
        if not phrase.test:
            return f"{name} is {phrase}" if phrase.extras else "never"
        is_choice = phrase.extras or isinstance(self.model.definitions[condition.feature], Bucket)
        return f"({phrase})" if is_choice else phrase.test

    def _interval(self, condition: Condition, name: str, value: float = math.nan) -> str:
        style, above, at_most = self.style, condition.above, condition.at_most
        limit = math.inf if style.exact else HUGE
        if above is not None and above >= min(limit, math.inf if at_most is None else at_most):
            return ""
        low = None if above is None else self._bound(condition.feature, above, value)
        high = None if at_most is None or at_most >= limit else self._bound(condition.feature, at_most, value)
        tests = [f"{style.above if low.inclusive else style.at_least} {low.text}"] if low else []
        tests += [f"{style.at_most if high.inclusive else style.below} {high.text}"] if high else []
        if not name:
            return " and ".join(tests) or "any number"
        if low and high:
            return f"{low.text} {style.below if low.inclusive else style.at_most} {name} {tests[1]}"
        return f"{name} {tests[0] if tests else 'is any number'}"

    def _bound(self, feature: int, cut: float, value: float) -> Bound:
        if self.style.exact or math.isinf(cut):
            return Bound(exact_number(cut), True)
        room = math.inf if math.isnan(value) else abs(float(value) - cut)
        return short_bound(cut, room=room, rounding=self._rounding(feature, cut) if self.style.rounded else 0.0)

    def _rounding(self, feature: int, cut: float) -> float:
        features, cuts = self._tests
        cuts = cuts[slice(*np.searchsorted(features, [feature, feature + 1]))]
        with np.errstate(over="ignore"):
            gap = np.abs(cuts[cuts != cut] - cut).min(initial=np.inf)
        return min(abs(cut) * 5e-4, float(gap) / 4, 0.25)

    @cached_property
    def _tests(self) -> tuple[np.ndarray, np.ndarray]:
        """The feature and the cut of every node, in order of feature."""
        order = self.model.forest.feature.argsort()
        return self.model.forest.feature[order], self.model.forest.cut[order]

    def _membership(self, condition: Condition, other: int, name: str) -> tuple[str, list[str]]:
        """Lists the categories that pass or those that fail, whichever are fewer."""
        style, subject = self.style, self.subjects[condition.feature]
        listed, negated = condition.codes - {other}, condition.negated
        takes_other = subject.allows_other and bool(condition.share(other))
        n_passing = other - len(listed) if negated else len(listed)
        if takes_other:
            by_failing = 2 * n_passing >= other or not subject.other_is_unseen
        else:
            # "None of these" would take in any other value too, if a row can have one.
            by_failing = 2 * n_passing > other and not subject.allows_other
        codes = sorted(listed if by_failing == negated else set(range(other)) - listed)
        if not codes:
            return (f"{name} is " * bool(name) + "any category", []) if by_failing else ("", ["unseen"] * takes_other)
        names = [subject.code_name(code) for code in codes[: style.most_categories]]
        names += [f"{len(codes) - len(names):,} more"] * (len(codes) > len(names))
        if len(codes) == 1:
            relation, listing = style.unequal if by_failing else style.equal, names[0]
        else:
            relation, listing = style.outside if by_failing else style.among, f"{{{', '.join(names)}}}"
        if not name and not by_failing and style.equal:
            relation, listing = "", ", ".join(names)
        return " ".join(filter(None, [name, relation, listing])), ["unseen"] * (takes_other and not by_failing)


def _runs(condition: Condition, bucket: Bucket) -> list[Condition]:
    """A set of buckets, as intervals of the number that was put in them."""
    members = [0, *(condition.share(code) for code in range(bucket.n_codes)), 0]
    limits = [None, *bucket.cuts.tolist(), None]
    changes = np.flatnonzero(np.diff(members)).reshape(-1, 2)
    return [Condition(condition.feature, limits[start], limits[stop]) for start, stop in changes]
