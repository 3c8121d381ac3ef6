"""The derived features as a list of operations, each of which fills one column for a whole block of rows."""

from collections.abc import Sequence
from itertools import count
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ....model import NONE, Input, Model
from ....model import features as f
from ....model.floats import below
from ....model.nodes import Ints
from ....model.reference import with_sources
from .tables import Tables

# A combination's code is looked up by its key if the table is at most this many times as long as the list of keys.
_SPARSEST = 64
_SHORT_TABLE, _LONGEST_TABLE = 2**10, 2**20


class _Operation(NamedTuple):
    """templates/c/vector/derive.j2 has the meaning of each kind. Without ``sources``, it reads the operation before."""

    kind: str
    constants: ArrayLike
    sources: Sequence[int] | None = None


class Derived(NamedTuple):
    # The column of each feature that is kept, and last one of zeros.
    column: Ints
    kinds: list[str]


def add_derived(tables: Tables, model: Model, tested: Ints, terms: Ints) -> Derived:
    """Keeps a column for each of ``terms``, and for each ``tested`` feature that cannot be read where it lies."""
    computed = [number for number in np.unique(tested).tolist() if not _read_as_given(model, number)]
    kept = np.union1d(computed, terms).astype(np.int64)
    operations, last_of = _in_order(model, np.flatnonzero(with_sources(model, kept)).tolist())
    if terms.size:
        last_of[NONE] = len(operations)
        operations.append(_Operation("LINEAR", [0.0], ()))
    targets = np.array([*_allocated(operations, set(last_of[kept].tolist())), NONE])
    column = targets[last_of]

    kinds = sorted({operation.kind for operation in operations})
    constants = [np.asarray(operation.constants, np.float64) for operation in operations]
    sources = [operation.sources or () for operation in operations]
    tables.add_records(
        "operation",
        kind=(np.int32, [kinds.index(operation.kind) for operation in operations]),
        target=(np.int32, targets[:-1]),
        n_operands=(np.int32, [*map(len, sources)]),
        n_constants=(np.int32, [*map(len, constants)]),
    )
    tables.add("operand", np.int32, targets[[source for some in sources for source in some]])
    tables.add("constant", np.float64, np.concatenate([[], *constants]))
    tables.add(
        "derived_column",
        np.int32,
        np.where(np.isin(np.arange(len(column)), computed), column, NONE) if operations else [],
    )
    tables.define(N_OPERATIONS=len(operations), N_DERIVED=targets.max() + 1)
    return Derived(column, kinds)


def _read_as_given(model: Model, feature: int) -> bool:
    definition = model.definitions[feature]
    return isinstance(definition, Input) and (definition.categories is None or definition.is_text)


def _in_order(model: Model, features: list[int]) -> tuple[list[_Operation], Ints]:
    """The operations, with positions in that list for their sources, and the one that finishes each feature."""
    operations: list[_Operation] = []
    last_of = np.full(len(model.definitions) + 1, NONE)

    def add(number: int) -> None:
        for operation in _operations(number, model.definitions[number]):
            sources = [len(operations) - 1] if operation.sources is None else last_of[list(operation.sources)].tolist()
            operations.append(operation._replace(sources=sources))
        last_of[number] = len(operations) - 1

    # An input is read as late as possible, so that its column is soon free again.
    for number in sorted(features, key=lambda number: number < model.n_inputs):
        for needed in (*getattr(model.definitions[number], "sources", ()), number):
            if last_of[needed] == NONE:
                add(needed)
    return operations, last_of


def _operations(number: int, feature: Input | f.Feature) -> list[_Operation]:
    match feature:
        case Input(categories=None):
            return [_Operation("READ", [number], ())]
        case Input(is_text=True):
            return [_Operation("READ", [number], ()), _Operation("TRUNCATE", [len(feature.code_of)])]
        case Input():
            return [_Operation("READ", [number], ()), *_matching(np.array(feature.categories, np.float64), np.nan)]
        case f.Fill():
            return [_Operation("FILL", [feature.value], feature.sources)]
        case f.Band():
            return [_Operation("BAND", [feature.low, feature.high, feature.value], feature.sources)]
        case f.Scale(operator="/"):
            return [_Operation("DIVIDE", [feature.operand], feature.sources)]
        case f.Scale():
            # Adding -0.0 and multiplying by 1 change no bit.
            constants = [feature.operand, 1.0] if feature.operator == "+" else [-0.0, feature.operand]
            return [_Operation("LINEAR", constants, feature.sources)]
        case f.Round32():
            return [_Operation("ROUND32", [], feature.sources)]
        case f.Linear():
            return [_Operation("LINEAR", [feature.intercept, *feature.weights], feature.sources)]
        case f.Lookup():
            return [_Operation("LOOKUP", np.append(feature.values, feature.missing), feature.sources)]
        case f.Truncate():
            return [_Operation("TRUNCATE", [feature.size], feature.sources)]
        case f.Bucket():
            return [_Operation("BUCKET", feature.cuts, feature.sources)]
        case f.Cross():
            return [_Operation("LINEAR", [0, *feature.strides], feature.sources), *_finding(feature.keys)]
    raise AssertionError(f"lowering leaves no {type(feature).__name__}")


def _finding(keys: np.ndarray) -> list[_Operation]:
    """From a whole number to its position among ``keys``, or to their count."""
    if keys[-1] > min(_SHORT_TABLE + _SPARSEST * len(keys), _LONGEST_TABLE):
        return _matching(keys.astype(np.float64), len(keys))
    positions = np.full(keys[-1] + 2, len(keys))
    positions[keys] = np.arange(len(keys))
    return [_Operation("LOOKUP", positions)]


def _matching(values: np.ndarray, missing: float) -> list[_Operation]:
    """From a number to its position among ``values``, or to their count."""
    cuts = np.union1d(below(values), values)
    positions = np.append(np.full(len(cuts) + 1, len(values)), float(missing))
    positions[cuts.searchsorted(values)] = np.arange(len(values))
    return [_Operation("BUCKET", cuts), _Operation("LOOKUP", positions)]


def _allocated(operations: list[_Operation], kept: set[int]) -> list[int]:
    """The column that each operation fills. One that nothing reads any more is used again, and so stays in cache."""
    last_reader = {source: at for at, operation in enumerate(operations) for source in operation.sources or ()}
    targets: list[int] = []
    free, fresh = list[int](), count()
    for at, operation in enumerate(operations):
        targets.append(free.pop() if free else next(fresh))
        free += [targets[source] for source in set(operation.sources or ()) - kept if last_reader[source] == at]
    return targets
