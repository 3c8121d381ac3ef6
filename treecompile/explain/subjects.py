"""What each feature is called, in the names of the user's own columns."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field, replace

import numpy as np

from ..model import Input, Model
from ..model.features import Band, Bucket, Cross, Feature, Fill, Linear, Lookup, Scale, Truncate
from ..model.importance import term_sizes
from .spelling import number, printable, short_bound

# A sum of more terms gets a short name, and its formula is given apart.
_MOST_TERMS = 4


@dataclass(frozen=True)
class Subject:
    """What a test is about."""

    name: str
    # The feature as a weighted sum of features that are no sums themselves.
    terms: dict[int, float] = field(default_factory=dict)
    intercept: float = 0.0
    allows_missing: bool = True
    # For a coded feature: the name of each code, and whether a row can have the last, which stands for any other value.
    code_name: Callable[[int], str] = str
    allows_other: bool = True
    # Whether any other value is one that training never saw, and not just one that no node tests.
    other_is_unseen: bool = False
    # What a short name stands for.
    formula: str = ""


def name_features(model: Model, digits: int) -> list[Subject]:
    """A subject for each feature of a lowered model. Weights are written with ``digits`` digits."""
    subjects: list[Subject] = []
    for position, definition in enumerate(model.definitions):
        if isinstance(definition, Input):
            subject = input_subject(definition)
        elif isinstance(definition, Scale | Linear):
            subject = _of_sum(definition, subjects, digits)
        else:
            subject = _of_function(definition, subjects)
        subjects.append(subject if subject.terms else replace(subject, terms={position: 1.0}))
    return _told_apart(model, subjects)


def input_subject(column: Input) -> Subject:
    def code_name(code: int) -> str:
        categories = column.categories or ()
        if code == len(categories):
            return "other"
        return f"#{categories[code]:08x}" if column.hashed else printable(categories[code], ",{}")

    return Subject(
        printable(column.name),
        allows_missing=column.allows_missing,
        code_name=code_name,
        allows_other=column.allows_unseen,
        other_is_unseen=not column.hashed,
    )


def _of_sum(feature: Scale | Linear, subjects: list[Subject], digits: int) -> Subject:
    if isinstance(feature, Linear):
        weights, intercept = feature.weights, feature.intercept
    elif feature.operator == "+":
        weights, intercept = (1.0,), feature.operand
    else:
        weights, intercept = (feature.operand if feature.operator == "*" else 1 / feature.operand,), 0.0
    terms: dict[int, float] = {}
    for weight, source in zip(weights, feature.sources, strict=True):
        intercept += weight * subjects[source].intercept
        for term, inner in subjects[source].terms.items():
            terms[term] = terms.get(term, 0.0) + weight * inner
    parts = [f"{number(weight, digits)} * {subjects[term].name}" for term, weight in terms.items() if weight]
    parts += [number(intercept, digits)] if intercept or not parts else []
    formula = parts[0] + "".join(f" - {part[1:]}" if part[0] == "-" else f" + {part}" for part in parts[1:])
    allows_missing = any(subjects[source].allows_missing for source in feature.sources)
    if len(terms) <= _MOST_TERMS:
        return Subject(formula, terms, intercept, allows_missing)
    order = np.argsort(-term_sizes(feature), kind="stable") if isinstance(feature, Linear) else [0]
    leading = [subjects[term].name for at in order for term in subjects[feature.sources[at]].terms][:2]
    return Subject(f"mix({', '.join(leading)}, ...)", terms, intercept, allows_missing, formula=formula)


def _of_function(feature: Feature, subjects: list[Subject]) -> Subject:
    source = subjects[feature.sources[0]]
    match feature:
        case Fill():
            # The filled value only decides where a missing one goes, which a sum's formula need not say.
            return replace(source, allows_missing=False, code_name=str)
        case Band():
            ends = dict.fromkeys(short_bound(end).text for end in (feature.low, feature.high))
            value = "missing" if np.isnan(feature.value) else short_bound(feature.value).text
            name = source.name if list(ends) == [value] else f"{source.name} ({' to '.join(ends)} as {value})"
            return Subject(name, allows_missing=source.allows_missing or value == "missing")
        case Lookup():
            marked = np.flatnonzero(feature.values)
            is_one_hot = len(marked) == 1 and feature.values[marked[0]] == 1
            name = f"[{source.name} = {source.code_name(marked[0])}]" if is_one_hot else f"encoded({source.name})"
            gaps = np.isnan(feature.values).any() or (source.allows_missing and np.isnan(feature.missing))
            return Subject(name, allows_missing=bool(gaps))
        case Truncate():
            return Subject(source.name, allows_missing=source.allows_missing, code_name=_whole_names(feature))
        case Bucket():
            return Subject(source.name, allows_missing=source.allows_missing, code_name=_bucket_names(feature))
        case Cross():
            name = f"({', '.join(subjects[part].name for part in feature.sources)})"
            return Subject(name, allows_missing=False, code_name=_cross_names(feature, subjects))
    return replace(source, code_name=str)


def _whole_names(feature: Truncate) -> Callable[[int], str]:
    return lambda code: str(code) if code < feature.size else "other"


def _bucket_names(feature: Bucket) -> Callable[[int], str]:
    def code_name(code: int) -> str:
        low = short_bound(feature.cuts[code - 1]).text if code else "-inf"
        return f"{low} to {short_bound(feature.cuts[code]).text if code < len(feature.cuts) else 'inf'}"

    return code_name


def _cross_names(feature: Cross, subjects: list[Subject]) -> Callable[[int], str]:
    def code_name(code: int) -> str:
        if code == len(feature.keys):
            return "other"
        key, names = int(feature.keys[code]), [""] * len(feature.sources)
        for position in np.argsort(feature.strides)[::-1]:
            part, key = divmod(key, feature.strides[position])
            names[position] = subjects[feature.sources[position]].code_name(part)
        return f"({', '.join(names)})"

    return code_name


def _told_apart(model: Model, subjects: list[Subject]) -> list[Subject]:
    """Numbers the short names that stand for several features, such as two encodings of one column."""
    vague = [
        position
        for position, definition in enumerate(model.definitions)
        if isinstance(definition, Lookup) or (isinstance(definition, Linear) and subjects[position].formula)
    ]
    uses, seen = Counter(subjects[position].name for position in vague), Counter[str]()
    for position in vague:
        if uses[name := subjects[position].name] > 1:
            seen[name] += 1
            subjects[position] = replace(subjects[position], name=f"{name} #{seen[name]}")
    return subjects
