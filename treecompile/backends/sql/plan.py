"""Expressions that refer to each other, laid out as a chain of subqueries or as one expression.

An expression holds a token wherever it uses another. The last step replaces each token, by the other's text or by the
name of its column. Users' column names are put in by that same step, so nothing ever parses them.
"""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from functools import partial

from ...model import UnsupportedModelError
from ..names import identifiers
from .dialects import Dialect
from .spelling import quoted

_TOKEN = re.compile("\x01([0-9]+)\x02")
# Formulas are written into each other only this deep, which leaves the parser's stack to the trees.
_INLINE_DEPTH = 2


class Role(Enum):
    # A column of the user's table.
    SOURCE = auto()
    # Reads the user's table, in the first subquery.
    INPUT = auto()
    # Written in place if it is used once.
    FORMULA = auto()
    # Has a column of its own, except in a bare expression.
    COLUMN = auto()
    # A column that walks trees, which a bare expression must not repeat.
    TREES = auto()
    # Would pass the engine's limit on depth if it were written in place.
    PART = auto()


@dataclass(frozen=True)
class _Entry:
    name: str
    text: str
    role: Role
    uses: Counter[int]


@dataclass(frozen=True)
class Stage:
    """One subquery. It hands on the ``carried`` columns of the one before, and adds (name, expression) pairs."""

    carried: list[str]
    computed: list[tuple[str, str]]


@dataclass(frozen=True)
class Layout:
    stages: list[Stage]
    # Writes out an expression that was laid out, or one that uses only the inputs of those.
    fill: Callable[[str], str]


class Plan:
    def __init__(self, dialect: Dialect) -> None:
        self.dialect = dialect
        self._entries: list[_Entry] = []

    def define(self, name: str, text: str, role: Role = Role.FORMULA) -> str:
        """Returns the token that stands for ``text``, which must bind as tightly as a name does."""
        if role is Role.FORMULA and _TOKEN.fullmatch(text):
            return text
        self._entries.append(_Entry(name, text, role, _uses([text])))
        return f"\x01{len(self._entries) - 1}\x02"

    def source(self, name: str) -> str:
        return self.define(name, "", Role.SOURCE)

    def sources(self, results: Sequence[str]) -> list[str]:
        """The columns of the user's table that ``results`` depend on."""
        entries = (self._entries[number] for number in sorted(self._needed(results)))
        return [entry.name for entry in entries if entry.role is Role.SOURCE]

    def expression(self, result: str) -> str:
        """``result`` with everything written in place, if that neither repeats a tree nor nests too deeply."""
        texts: dict[int, str] = {}
        holds_trees: set[int] = set()
        for number, count in sorted(self._needed([result]).items()):
            entry = self._entries[number]
            if entry.role is Role.TREES or holds_trees.intersection(entry.uses):
                holds_trees.add(number)
            if entry.role is Role.PART:
                raise UnsupportedModelError(f"the model is too large for one expression in {self.dialect.title}")
            if count > 1 and number in holds_trees:
                raise UnsupportedModelError("as one expression, this output would compute the trees more than once")
            is_source = entry.role is Role.SOURCE
            texts[number] = quoted(self.dialect, entry.name) if is_source else _filled(entry.text, texts)
        return _filled(result, texts)

    def layout(self, results: Sequence[str], table: str, reserved: Sequence[str]) -> Layout:
        """The first stage reads from the alias ``table``. No stage has a column with a ``reserved`` name."""
        needed = self._needed(results)
        reads = self._columns(needed)
        first, last = self._lifetimes(reads, self._resolved(_uses(results), reads))
        names = identifiers((self._entries[number].name for number in reads), reserved)
        texts = {
            number: quoted(self.dialect, name) if self._entries[number].role is Role.INPUT else name
            for number, name in zip(reads, names, strict=True)
        }
        stages = [Stage([], []) for _ in range(max(last.values(), default=1))]
        for number in sorted(needed):
            entry = self._entries[number]
            if entry.role is Role.SOURCE:
                texts[number] = f"{table}.{quoted(self.dialect, entry.name)}"
            elif number not in reads:
                texts[number] = _filled(entry.text, texts)
            else:
                stages[first[number]].computed.append((texts[number], _filled(entry.text, texts)))
                for stage in stages[first[number] + 1 : last[number]]:
                    stage.carried.append(texts[number])
                if entry.role is Role.PART:
                    texts[number] = self.dialect.pin.format(texts[number])
        return Layout(stages, partial(_filled, texts=texts))

    def _needed(self, results: Sequence[str]) -> Counter[int]:
        """How often each entry is used on the way to ``results``."""
        needed = _uses(results)
        for number in reversed(range(len(self._entries))):
            if number in needed:
                needed.update(self._entries[number].uses)
        return needed

    def _columns(self, needed: Counter[int]) -> dict[int, set[int]]:
        """The entries that become columns, each with the columns that it reads."""
        reads: dict[int, set[int]] = {}
        depth: Counter[int] = Counter()
        for number in sorted(needed):
            entry = self._entries[number]
            below = max((depth[used] for used in entry.uses), default=0)
            if entry.role is Role.FORMULA and needed[number] == 1 and below < _INLINE_DEPTH:
                depth[number] = below + 1
            elif entry.role is not Role.SOURCE:
                reads[number] = self._resolved(entry.uses, reads)
        return reads

    def _resolved(self, uses: Counter[int], columns: dict[int, set[int]]) -> set[int]:
        """The columns among ``uses``, and those of the formulas among them that are written in place."""
        found, pending = set(), list(uses)
        for number in pending:
            if number in columns:
                found.add(number)
            else:
                pending += self._entries[number].uses
        return found

    def _lifetimes(self, reads: dict[int, set[int]], final: set[int]) -> tuple[dict[int, int], dict[int, int]]:
        """The stage that computes each column, and the last that reads it. Late columns keep the stages narrow."""
        height = dict.fromkeys(final, 1)
        for number in reversed(reads):
            for used in reads[number]:
                height[used] = max(height.get(used, 0), height[number] + 1)
        is_input = {number: self._entries[number].role is Role.INPUT for number in reads}
        count = max((steps + (not is_input[number]) for number, steps in height.items()), default=1)
        first = {number: 0 if is_input[number] else count - height[number] for number in reads}
        last = dict.fromkeys(final, count)
        for number, columns in reads.items():
            # A formula of inputs comes at once, so that they need not be carried for its sake.
            if self._entries[number].role in (Role.FORMULA, Role.COLUMN) and all(map(is_input.get, columns)):
                first[number] = 1
            for used in columns:
                last[used] = max(last.get(used, 0), first[number])
        return first, last


def _uses(texts: Sequence[str]) -> Counter[int]:
    return Counter(int(number) for text in texts for number in _TOKEN.findall(text))


def _filled(text: str, texts: dict[int, str]) -> str:
    return _TOKEN.sub(lambda token: texts[int(token[1])], text)
