"""The columns that flow through a pipeline, as derived features of its inputs.

It takes two passes. Walking the steps only declares what they ask of each input: its categories, and whether it may
be missing. Features are built afterwards, when those are settled, and only for the columns that a tree reads.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

import numpy as np

from ...model import Input, Schema, UnsupportedModelError
from ...model.features import Bucket, ByType, Lookup
from ...model.floats import below
from ...model.hashing import category_hash
from ...model.schema import Category, category_text
from ..building import Features

# Builds a feature, and returns its number.
Build = Callable[[], int]


@dataclass(eq=False)
class Demands:
    """What the steps ask of one input."""

    position: int
    name: str
    read: bool = False
    as_number: bool = False
    allows_missing: bool = True
    allows_unseen: bool = True
    names: dict[Category, None] | None = None
    hashes: dict[Category, None] | None = None

    def settled(self) -> Input:
        categories = None
        if self.hashes is not None:
            categories = tuple({**self.hashes, **dict.fromkeys(map(_hashed, self.names or ()))})
        elif self.names is not None and (not self.as_number or any(isinstance(name, str) for name in self.names)):
            categories = tuple(self.names)
        if categories is not None and self.as_number:
            raise UnsupportedModelError(f"the pipeline reads {self.name!r} both as text and as a number")
        allows_unseen = self.allows_unseen or categories is None
        return Input(self.name, categories, self.allows_missing, allows_unseen, not self.read, self.hashes is not None)


@dataclass(frozen=True)
class Precision:
    """A column is float32 if the common type of ``inputs`` is, and it is not ``double`` whatever they are."""

    inputs: frozenset[int] = frozenset()
    double: bool = False

    @classmethod
    def common(cls, columns: Sequence["Column"]) -> "Precision":
        each = {column.precision for column in columns}
        return cls(frozenset().union(*(one.inputs for one in each)), any(one.double for one in each))

    @classmethod
    def of(cls, dtype: Any) -> "Precision":
        return cls(double=np.result_type(dtype, np.float32) != np.float32)


@dataclass(frozen=True, eq=False)
class Column:
    # The column's value as a number.
    build: Build
    precision: Precision
    # The inputs that make it missing.
    missing_with: tuple[Demands, ...] = ()
    # Its input, as long as it holds that input's own cells but for the `swaps`, where None stands for a missing one.
    origin: Demands | None = None
    swaps: tuple[tuple[Category | None, Category], ...] = ()
    # All the values that it can have, if an encoder made it.
    levels: np.ndarray | None = None

    def read(self, *, as_number: bool = False, allows_missing: bool = True) -> "Column":
        if self.origin is not None:
            self.origin.read = True
            self.origin.as_number |= as_number
        for demands in self.missing_with:
            demands.allows_missing &= allows_missing
        return self

    def swapped(self, cell: Category | None) -> Category | None:
        for old, new in self.swaps:
            cell = new if cell == old else cell
        return cell


@dataclass(frozen=True)
class Block:
    """What one step hands to the next."""

    columns: Sequence[Column]
    sparse: bool = False

    def as_array(self) -> "Block":
        """The columns in one array, which gives them one type."""
        precision = Precision.common(self.columns)
        return replace(self, columns=[replace(column, precision=precision) for column in self.columns])


class Wiring:
    """The inputs of a model that is put together from parts, and the features between them and its trees."""

    def __init__(self, schema: Schema) -> None:
        self.schema = schema
        self.demands = [Demands(position, name) for position, name in enumerate(self.schema.names)]
        self.features = Features(len(self.demands))
        self._input = cache(Demands.settled)

    def inputs(self) -> Block:
        def column(demands: Demands) -> Column:
            return Column(lambda: demands.position, Precision(frozenset([demands.position])), (demands,), demands)

        return Block([column(demands) for demands in self.demands])

    def settled(self) -> Schema:
        return replace(self.schema, inputs=tuple(map(self._input, self.demands)))

    def by_precision(self, precision: Precision, build: Callable[[bool], int]) -> int:
        """A feature that depends on the type of its block. ``build`` takes whether that is float32."""
        if precision.double or not precision.inputs:
            return build(not precision.double)
        double, single = build(False), build(True)
        if double == single:
            return double
        return self.features.add(ByType((double, single), tuple(sorted(precision.inputs))))

    def table(self, column: Column, categories: Sequence[Category], *, hashed: bool = False) -> Callable[[Any], int]:
        """Declares that a step looks ``column`` up among ``categories``.

        The result builds a feature from an array with a number for each category, then one for an unseen category and
        one for a missing value.
        """
        origin = column.read().origin
        if origin is None and hashed and column.levels is not None:
            return self._table_of_levels(column, np.unique(column.levels).tolist(), categories)
        if origin is None and (hashed or any(isinstance(category, str) for category in categories)):
            raise UnsupportedModelError("a step takes category names from a column that an earlier step has computed")
        if origin is not None:
            sentinels = [old for old, _ in column.swaps if old is not None]
            origin.names = (origin.names or {}) | dict.fromkeys(sentinels if hashed else [*categories, *sentinels])
            if hashed:
                origin.hashes = (origin.hashes or {}) | dict.fromkeys(categories)

        def build(values: np.ndarray) -> int:
            source, entries = entries_of_codes()
            return self.features.add(Lookup(source, values[entries[:-1]], float(values[entries[-1]])))

        @cache
        def entries_of_codes() -> tuple[int, np.ndarray]:
            if origin is None or self._input(origin).categories is None:
                return self._match(column, categories)
            return origin.position, self._entries(self._input(origin), column, categories, hashed)

        return build

    def is_input(self, column: Column, categories: Sequence[Category]) -> bool:
        """Whether a column is an input with exactly these categories, so that its codes need no table."""
        return column.origin is not None and not column.swaps and self._input(column.origin).categories == categories

    def _table_of_levels(self, column: Column, levels: list[float], hashes: Sequence[Category]) -> Callable[[Any], int]:
        """A `table` by the hashes of an encoder's numbers."""
        entry, table = {hashed: index for index, hashed in enumerate(hashes)}, self.table(column, levels)
        entries = [*(entry.get(_hashed(level), len(hashes)) for level in levels), len(hashes), len(hashes) + 1]
        return lambda values: table(values[entries])

    def _entries(self, given: Input, column: Column, categories: Sequence[Category], hashed: bool) -> np.ndarray:
        """For each of an input's codes, and last for a missing value, the entry of a `table`."""
        if given.hashed:
            swaps = tuple((None if old is None else _hashed(old), _hashed(new)) for old, new in column.swaps)
            column, categories = replace(column, swaps=swaps), categories if hashed else [*map(_hashed, categories)]
        unseen = len(categories)
        entry: dict[Category | None, int] = {category: index for index, category in enumerate(categories)}
        entry[None] = unseen + 1
        known = [entry.get(column.swapped(cell), unseen) for cell in given.categories or ()]
        return np.array([*known, unseen, entry.get(column.swapped(None), unseen)])

    def _match(self, column: Column, categories: Iterable[Category]) -> tuple[int, np.ndarray]:
        """Gives a number a bucket for each category that it may equal, and for each gap between those."""
        values = np.array([*categories], np.float64)
        # The cut at zero is for an empty list, as there must be one.
        cuts = np.unique([*below(values), *values, 0.0])
        entries = np.full(len(cuts) + 2, len(values))
        entries[np.searchsorted(cuts, values)], entries[-1] = np.arange(len(values)), len(values) + 1
        return self.features.add(Bucket(column.build(), cuts)), entries


def _hashed(name: Category) -> int:
    return category_hash(category_text(name))
