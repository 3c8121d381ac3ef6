"""Works out which column each of LightGBM's pandas category lists belongs to.

The file keeps the lists in the order of their columns, but names none. Those columns need not be the ones that are
split by category: an ordered category is split as a number, and a column of integers can be declared categorical.
"""

from typing import Any

import numpy as np

from ...model import UnsupportedModelError
from ...model.schema import Category
from ..building import require
from ..naming import Categories, given_for, plain_categories

_UNUSED = "none"
# How strongly a column claims a list. One that the user names outweighs any number of others.
_POSSIBLE, _LIKELY, _GIVEN = 0.0, 1.0, 2.0**30


def category_lists(
    names: list[str], ranges: list[str], lists: list[list[Any]], categories: Categories
) -> dict[int, tuple[Category, ...]]:
    """The lists by the position of their column. ``ranges`` are the text's ``feature_infos``."""
    if not lists:
        return {}
    require(len(lists) <= len(names), "it has more category lists than columns")
    known = [plain_categories(listed) for listed in lists]
    sizes = np.array([len(listed) for listed in known])
    largest = np.array([_largest_code(text) for text in ranges])
    strength = np.array([_POSSIBLE if text == _UNUSED or text.startswith("[") else _LIKELY for text in ranges])
    claims = np.where(largest < sizes[:, None], strength, -np.inf)
    for position, name in enumerate(names):
        if (given := given_for(categories, position, name)) is not None:
            claims[[listed == given for listed in known], position] = _GIVEN
    first, last = _first_best(claims), len(names) - 1 - _first_best(claims[::-1, ::-1])[::-1]
    for listed, one, other in zip(known, first, last, strict=True):
        # No tree reads an unused column, so it does not matter which of those has the list.
        if one != other and any(text != _UNUSED for text in ranges[one : other + 1]):
            raise UnsupportedModelError(
                f"LightGBM does not record whether the categories {list(listed[:5])} belong to {names[one]!r} or to "
                f"{names[other]!r}. Name the column: load(model, categories={{name: frame[name].cat.categories}})"
            )
    return {int(position): listed for position, listed in zip(first, known, strict=True)}


def _largest_code(text: str) -> float:
    """The largest value of a column in training, or infinity if its values were no codes."""
    values = [] if text == _UNUSED else [float(value) for value in text.strip("[]").split(":")]
    are_codes = all(value.is_integer() and value >= (0 if text.startswith("[") else -1) for value in values)
    return max(values, default=-1) if are_codes else np.inf


def _first_best(claims: np.ndarray) -> np.ndarray:
    """The earliest ascending columns, one for each row of ``claims``, with the greatest sum of claims."""
    totals = claims.copy()
    for row in range(1, len(totals)):
        totals[row] += np.append(-np.inf, np.maximum.accumulate(totals[row - 1])[:-1])
    require(totals[-1].max() > -np.inf, "its category lists fit none of its columns")
    chosen = [totals.shape[1]]
    for best in totals[::-1]:
        chosen.append(int(best[: chosen[-1]].argmax()))
    return np.array(chosen[:0:-1])
