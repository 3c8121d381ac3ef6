"""What a model takes as input."""

import re
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

import numpy as np

from .features import truncate
from .floats import Floats
from .hashing import category_hash, name_with_hash

Category = str | bool | int | float


@dataclass(frozen=True)
class Input:
    """One column of the user's data.

    A categorical input lists its ``categories``, all text or all numbers. Its value as a feature is a code: the
    category's position in that list, or ``len(categories)`` for any other. A missing value is NaN.
    """

    name: str
    categories: tuple[Category, ...] | None = None
    allows_missing: bool = True
    allows_unseen: bool = True
    # The source never reads this column, so it may hold anything, and a table may leave it out.
    ignored: bool = False
    # The source kept only hashes of the category names (see `hashing`), and `categories` lists those.
    hashed: bool = False

    @cached_property
    def is_text(self) -> bool:
        """Whether users give this input by name."""
        if self.categories is None:
            return False
        return self.hashed or all(isinstance(category, str) for category in self.categories)

    @cached_property
    def takes_numbers(self) -> bool:
        """Whether a number can be the name of one of this text input's categories."""
        return any(re.fullmatch(r"[-+.\de]+|True|False", str(name)) for name in self.categories or ("0",))

    @cached_property
    def code_of(self) -> dict[Category, int]:
        return {category: code for code, category in enumerate(self.categories or ())}

    def code(self, name: str) -> int:
        """The code of a text input's cell."""
        return self.code_of.get(category_hash(name) if self.hashed else name, len(self.code_of))

    def name_of(self, code: int) -> str:
        """Some cell of a text input that has this code."""
        if code < len(categories := self.categories or ()):
            return name_with_hash(int(categories[code])) if self.hashed else str(categories[code])
        name = "unseen"
        while self.code(name) < len(categories):
            name += "?"
        return name

    def feature_values(self, encoded: np.ndarray) -> Floats:
        """This input's value as a feature, from a column of `Rows`."""
        values = np.asarray(encoded, np.float64)
        if self.categories is None:
            return values
        unseen = len(self.categories)
        if self.is_text:
            return truncate(values, unseen)
        known = np.array(self.categories, np.float64)
        order = known.argsort()
        nearest = order[np.searchsorted(known[order], values).clip(max=unseen - 1)]
        return np.where(np.isnan(values), np.nan, np.where(known[nearest] == values, nearest, unseen))


@dataclass(frozen=True)
class Schema:
    """A model's inputs, and how its source reads the different kinds of ``X``."""

    inputs: tuple[Input, ...]
    # False when the source was trained without column names: tables are then read by position.
    named: bool = True
    # A numeric array holds category codes, where a table holds the categories themselves.
    codes_in_arrays: bool = False
    # What an entry that a sparse matrix does not store is. None if the source computes otherwise on such a matrix.
    absent: Literal["zero", "missing"] | None = "zero"
    # An integer array is rounded to float32.
    rounds_integer_arrays: bool = False

    @cached_property
    def names(self) -> list[str]:
        return [column.name for column in self.inputs]

    @cached_property
    def arrays_are_encoded(self) -> bool:
        """Whether a numeric array is in the form of `Rows`, with codes for text and other categories as themselves."""
        return all(column.categories is None or column.is_text == self.codes_in_arrays for column in self.inputs)


def default_names(count: int) -> list[str]:
    """The names of inputs that their source left unnamed."""
    return [f"x{index}" for index in range(count)]


def category_text(cell: Any) -> str:
    """The name that a cell has in a text input. The numbers 7 and 7.0 are both named "7"."""
    return str(int(cell)) if isinstance(cell, float | np.floating) and float(cell).is_integer() else str(cell)
