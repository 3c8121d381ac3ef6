"""Decides whether a column holds numbers or categories, when there is no model to say."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from ...model.tables import Column, Labels
from ...model.wording import counted, listed, quoted
from .batch import Batch, Numbers
from .cells import gist, tidy

Kind = Literal["number", "category"]

# Digits that a number would not keep: a leading zero, or more than a float holds.
_CODE = r"^\s*(0\d+|\d{17,})\s*$"
_DATE = re.compile(r"\d{1,4}([-/.])\d\d?\1\d{1,4}([ T].*)?|\d\d?:\d\d(:[\d.]+)?")
_AMOUNT = re.compile(r"[-+(]?[$€£¥₩₹]?\s*[-+]?\d[\d.,'\s]*[%$€£¥₩₹]?\)?")
_MEASURE = re.compile(r"[-+]?\d[\d.,]*\s?(\D{1,6})")
# More distinct values than a list of categories usually has.
MANY = 20
_SHOWN = 4


@dataclass(frozen=True, eq=False)
class ReadColumn:
    """``unfit`` says why a model should not learn from the column unless it is asked to."""

    name: str
    cells: Column
    description: str
    unfit: str | None = None
    # The spellings that were taken for gaps, other than an empty cell.
    gaps: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    @property
    def is_missing(self) -> np.ndarray:
        return self.cells.codes < 0 if isinstance(self.cells, Labels) else np.isnan(self.cells)


def read_column(batch: Batch, index: int, kind: Kind | None, as_category: str, truth: bool = True) -> ReadColumn:
    """``kind`` is the user's choice, if any, and ``as_category`` the option with which they would choose a category."""
    name, numbers = batch.names[index], batch.numbers(index)
    present = numbers.values[~np.isnan(numbers.values)]
    gaps = sorted({tidy(text) for text in numbers.others.names if batch.spelling.is_missing(text, True)} - {""})
    if numbers.strays:
        if truth and kind != "category" and (truths := numbers.as_truth()) is not None:
            return ReadColumn(name, truths, "1 for true, 0 for false", gaps=gaps)
        if kind == "number" or (kind is None and _meant_as_numbers(numbers, present)):
            advice = f"Correct it, name it as a gap with --missing, or take the column as categories with {as_category}"
            raise batch.stray_error(index, numbers, advice)
        return _categories(batch, index)
    if not present.size:
        return ReadColumn(name, numbers.values, "empty", unfit="it is empty", gaps=gaps)
    if kind != "category" and np.isinf(present).any():
        place = batch.place(int(np.isinf(numbers.values).argmax()))
        raise ValueError(
            f"{place}: column {quoted(name)} holds infinity. Correct it, or name it as a gap with --missing"
        )
    whole = bool((present == present.round()).all())
    if kind != "number" and whole and (code := batch.first_match(index, _CODE)):
        return _categories(batch, index, f"codes such as {quoted(tidy(code))}")
    if kind == "category":
        values, codes = np.unique(numbers.values, return_inverse=True)
        names = [int(value) if value.is_integer() else value for value in values[~np.isnan(values)].tolist()]
        labels = Labels(np.where(np.isnan(numbers.values), -1, codes), names, declared=True)
        return ReadColumn(name, labels, listed(names, _SHOWN), gaps=gaps)
    counts_rows = whole and len(present) > MANY and bool((np.diff(present) == 1).all())
    notes = [f"Column {quoted(name)} counts the rows. Unless their order means something, --ignore it."] * counts_rows
    return ReadColumn(name, numbers.values, f"{present.min():.6g} to {present.max():.6g}", gaps=gaps, notes=notes)


def _meant_as_numbers(numbers: Numbers, present: np.ndarray) -> bool:
    """Whether the cells that are no numbers are the exception, or are numbers with a unit or a currency sign."""
    strays = [tidy(text) for text in numbers.strays]
    if len(present) >= len(numbers.stray_rows) or len(np.unique(present)) > max(MANY, len(strays)):
        return True
    amounts = sum(bool(_AMOUNT.fullmatch(text)) and not _DATE.fullmatch(text) for text in strays)
    units = Counter(match[1] for text in strays if (match := _MEASURE.fullmatch(text)))
    return 2 * amounts > len(strays) or max(units.values(), default=0) > max(MANY, len(strays) / 2)


def _categories(batch: Batch, index: int, description: str | None = None) -> ReadColumn:
    name, written = batch.names[index], batch.labels(index)
    tidied = [None if batch.spelling.is_missing(text) else tidy(text) for text in written.names]
    names = sorted({text for text in tidied if text is not None})
    code_of = {text: code for code, text in enumerate(names)}
    codes = np.array([*(-1 if text is None else code_of[text] for text in tidied), -1], np.int32)[written.codes]
    gaps = sorted({tidy(text) for text, kept in zip(written.names, tidied, strict=True) if kept is None} - {""})
    notes = _look_alikes(name, names, codes)
    if changed := [text for text, kept in zip(written.names, tidied, strict=True) if kept not in (None, text)]:
        notes.append(f"Column {quoted(name)}: trimmed or recomposed {listed(changed, 2)}. Generated code does neither.")
    unfit = None
    if 2 * sum(bool(_DATE.fullmatch(text)) for text in names) > len(names):
        unfit = "it holds dates or times"
    elif len(names) > max(MANY, (codes >= 0).sum() / 2):
        unfit = f"most of its {counted(len(names), 'value')} occur once"
    return ReadColumn(name, Labels(codes, names), description or listed(names, _SHOWN), unfit, gaps, notes)


def _look_alikes(column: str, names: list[str], codes: np.ndarray) -> list[str]:
    counts = np.bincount(codes[codes >= 0], minlength=len(names))
    groups = defaultdict(list)
    for name, count in zip(names, counts.tolist(), strict=True):
        groups[gist(name)].append(f"{quoted(name)} ({counted(count, 'row')})")
    alike = [" and ".join(group[:3]) for group in groups.values() if len(group) > 1]
    return [f"Column {quoted(column)} has {pair}, which look alike and are kept apart." for pair in alike[:3]]
