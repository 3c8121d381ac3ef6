"""Gives names to categories that a source knows only by code or by hash."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from ..model import Input, Model, UnsupportedModelError
from ..model.features import Truncate
from ..model.hashing import category_hash
from ..model.reference import with_sources
from ..model.schema import Category, category_text

# The user's category names, by the name or the position of their input.
Categories = Mapping[str | int, Sequence[Any]]


def plain_categories(values: Iterable[Any]) -> tuple[Category, ...]:
    """Categories as Python's own text and numbers."""
    plain = tuple(value.item() if isinstance(value, np.number | np.bool_ | np.str_) else value for value in values)
    if strange := [value for value in plain if not isinstance(value, Category)]:
        raise UnsupportedModelError(f"the category {strange[0]!r} is neither text nor a number")
    return plain


def given_for(categories: Categories, position: int, name: str) -> tuple[Category, ...] | None:
    listed = categories.get(position, categories.get(name))
    return None if listed is None else plain_categories(listed)


def with_categories(model: Model, categories: Categories) -> Model:
    if not categories:
        return model
    if strangers := categories.keys() - {*model.schema.names, *range(model.n_inputs)}:
        raise ValueError(f"categories names {strangers.pop()!r}, which is no input of the model")
    inputs, coded = list(model.inputs), False
    for position, column in enumerate(model.inputs):
        names = given_for(categories, position, column.name)
        if names is None:
            continue
        if column.hashed:
            inputs[position] = unhashed(column, [category_text(name) for name in names])
        elif column.categories is None:
            inputs[position], coded = _named(model, position, names), True
        elif not set(column.categories) <= set(names):
            raise ValueError(f"the model has its own categories for {column.name!r}, and they are not those given")
    schema = replace(model.schema, inputs=tuple(inputs), codes_in_arrays=model.schema.codes_in_arrays or coded)
    return replace(model, schema=schema)


def unhashed(column: Input, names: Iterable[str]) -> Input:
    """The input with names in place of its hashes. A name that the model never tests is as good as unseen."""
    name_of: dict[Category, str] = {}
    for name in names:
        hashed = category_hash(name)
        if hashed in column.code_of and name_of.setdefault(hashed, name) != name:
            raise UnsupportedModelError(f"the categories {name_of[hashed]!r} and {name!r} have the same hash")
    if lacking := len(column.code_of) - len(name_of):
        raise ValueError(f"the model knows {lacking:,} categories of {column.name!r} that are not among those given")
    return replace(column, categories=tuple(name_of[hashed] for hashed in column.code_of), hashed=False)


def _named(model: Model, position: int, names: tuple[Category, ...]) -> Input:
    column = model.inputs[position]
    sizes = [
        feature.size
        for number, feature in enumerate(model.features, model.n_inputs)
        if isinstance(feature, Truncate) and with_sources(model, np.array([number]))[position]
    ]
    if not model.schema.codes_in_arrays and any(other.categories is not None for other in model.inputs):
        raise ValueError(f"{column.name!r} cannot get names: the model takes other categories by value, not by code")
    if len(names) < max(sizes, default=1):
        raise ValueError(f"{column.name!r} has at least {max(sizes, default=1):,} categories, not {len(names):,}")
    # A source that compares codes as numbers has no rule for a new one.
    return replace(column, categories=names, allows_unseen=bool(sizes))
