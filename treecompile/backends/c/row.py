"""How generated code gets from a row's inputs to the values that its trees test."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ...model import NONE, Input, Model
from ...model.features import Band, Fill, Linear, Round32, Truncate
from ...model.floats import floor32, round32
from ...model.reference import used_features, with_sources
from ...model.spans import edges
from .interface import Interface
from .literals import utf8
from .tables import Table, tables_of


@dataclass(frozen=True, eq=False)
class Row:
    """Trees read one array: the inputs themselves, or else the values that ``read_row`` computes from them.

    With ``whole``, they are read without floating point, which `needs_floats` must allow. A float is then known by its
    key, an int32 that sorts as it does. A linear feature of one node is computed when a row gets there.
    """

    api: Interface
    whole: bool = False

    @cached_property
    def linears(self) -> dict[int, int]:
        """The linear features, each with its position among them."""
        found = (number for number, item in enumerate(self.api.model.definitions) if isinstance(item, Linear))
        return {number: position for position, number in enumerate(found)}

    @cached_property
    def deferred(self) -> set[int]:
        """The linear features that get no place in the array."""
        model = self.api.model
        if not self.linears:
            return set()
        tests = np.bincount(model.forest.feature + 1, minlength=len(model.definitions) + 1)[1:]
        sources = {source for feature in model.features for source in feature.sources}
        return {number for number in self.linears if tests[number] <= 1} - sources

    @cached_property
    def stored(self) -> list[int]:
        """The features that trees need, but for the deferred ones."""
        needed = np.flatnonzero(with_sources(self.api.model, used_features(self.api.model))).tolist()
        return [number for number in needed if number not in self.deferred]

    @cached_property
    def direct(self) -> bool:
        """Whether trees read the inputs themselves."""
        model = self.api.model
        return all(number < model.n_inputs and model.n_codes(number) is None for number in self.stored)

    @property
    def size(self) -> int:
        return self.api.model.n_inputs if self.direct else len(self.stored)

    @property
    def dtype(self) -> np.dtype:
        return self.api.input_dtype if self.direct else np.dtype(np.int32 if self.whole else np.float64)

    @property
    def by_bits(self) -> bool:
        """Whether the array holds floats that are compared through their bits."""
        return self.whole and self.dtype.kind == "f"

    @property
    def can_miss(self) -> bool:
        """Whether the array can hold a missing value."""
        return self.api.input_dtype.kind == "f" or any(number >= self.api.model.n_inputs for number in self.stored)

    @cached_property
    def place(self) -> np.ndarray:
        """Where each feature is in the array. Places from `size` on stand for the `linears`."""
        place = np.full(len(self.api.model.definitions), NONE)
        place[list(self.linears)] = self.size + np.arange(len(self.linears))
        place[self.stored] = self.stored if self.direct else np.arange(len(self.stored))
        return place

    @cached_property
    def names(self) -> dict[int, str]:
        """The constant that names the place of each stored feature."""
        api = self.api
        if self.direct:
            return {number: api.inputs[number] for number in self.stored}
        words = dict(enumerate(api.input_words))
        return {number: f"{api.prefix}_FEATURE_{words.get(number, number)}" for number in self.stored}

    @cached_property
    def refusing(self) -> dict[int, tuple[bool, bool]]:
        """The inputs that can make the source refuse a row: whether by a missing value, and by an unseen category."""
        floats = self.api.input_dtype.kind == "f"
        reasons = [
            (floats and not column.allows_missing, column.categories is not None and not column.allows_unseen)
            for column in self.api.model.inputs
        ]
        return {index: reason for index, reason in enumerate(reasons) if any(reason)}

    @cached_property
    def kinds(self) -> set[str]:
        """What `read_row` and `accepts` compute: "Text", "Numbered" (a numeric category), or a feature's class."""
        checked = [index for index, (_, unseen) in self.refusing.items() if unseen]
        return {_kind(self.api.model.definitions[number]) for number in (*self.stored, *checked)}

    def stored_as(self, values: ArrayLike) -> np.ndarray:
        """The largest value or key of the array at or below each number."""
        if not self.whole:
            return np.asarray(values, np.float64)
        if self.api.input_dtype.kind != "f":
            return np.floor(values).clip(-(2**31), 2**31 - 1).astype(np.int64)
        bits = floor32(values).view(np.int32).astype(np.int64)
        return np.where(bits < 0, -(bits & (2**31 - 1)), bits)

    @cached_property
    def numbered(self) -> tuple[Table, Table, dict[int, tuple[int, int]]]:
        """The ascending numeric categories of all inputs, their codes, and where each input's start and stop."""
        values: list[float] = []
        codes: list[int] = []
        spans = {}
        for index, column in enumerate(self.api.model.inputs):
            if _kind(column) == "Numbered":
                known = np.array(column.categories, np.float64)
                order = known.argsort().tolist()
                order = [code for code in order if not self.whole or _holds(self.api.input_dtype, known[code])]
                spans[index] = len(values), len(values) + len(order)
                values += known[order].tolist()
                codes += order
        return Table.of("category_values", self.stored_as(values)), Table.of("category_codes", codes), spans

    @cached_property
    def terms(self) -> dict[str, Table]:
        """The tables of all linear features."""
        linears: list[Any] = [self.api.model.definitions[number] for number in self.linears]
        return tables_of(
            intercepts=[float(linear.intercept) for linear in linears],
            term_starts=edges([len(linear.sources) for linear in linears]),
            term_places=self.place[[source for linear in linears for source in linear.sources]],
            term_weights=[float(weight) for linear in linears for weight in linear.weights],
        )

    @cached_property
    def dictionary(self) -> tuple[dict[str, Table], dict[int, tuple[int, int]]]:
        """The tables of all text inputs' category names in sorted order, and where each input's start and stop."""
        entries: list[tuple[bytes, int]] = []
        spans = {}
        for index in self.api.text_inputs:
            column = self.api.model.inputs[index]
            spelt = (int(name).to_bytes(4) if column.hashed else utf8(name) for name in column.categories or ())
            spans[index] = len(entries), len(entries) + len(column.code_of)
            entries += sorted(zip(spelt, column.code_of.values(), strict=True))
        tables = tables_of(
            name_bytes=np.frombuffer(b"".join(name for name, _ in entries), np.uint8),
            name_starts=edges([len(name) for name, _ in entries]),
            name_codes=[code for _, code in entries],
        )
        return tables, spans


def needs_floats(model: Model, dtype: np.dtype) -> str | None:
    """The first thing that keeps a model from testing inputs of ``dtype`` without floating point."""
    if model.forest.has_forks:
        return "missing values that go both ways"
    for feature in model.features:
        plain = isinstance(feature, Fill | Band | Truncate | Round32) and model.n_codes(feature.sources[0]) is None
        value = getattr(feature, "value", np.nan)
        # The smallest int32 stands for a missing value, and float32 rounds the larger ones.
        if not plain or dtype == np.int32 or not (np.isnan(value) or _holds(dtype, value)):
            return f"a {_kind(feature)} feature"
    return None


def _holds(dtype: np.dtype, value: float) -> bool:
    """Whether a key of inputs of this type can stand for exactly this number."""
    if dtype.kind == "f":
        return bool(round32(value) == value)
    return abs(value) <= (2**31 if dtype == np.int32 else 2**24) and value != 2**31 and value == int(value)


def _kind(definition: object) -> str:
    if isinstance(definition, Input) and definition.categories is not None:
        return "Text" if definition.is_text else "Numbered"
    return type(definition).__name__
