"""Runs generated code, and compares it with the source model."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from .. import api
from ..backends import TARGETS
from ..importers import load
from ..model import Model, Output, Predictor, Rows, TargetUnavailableError, UnsupportedModelError, read_rows
from ..model.predictor import flat_answer
from .expected import Expected
from .mismatch import Mismatch, first_mismatch
from .probes import Coverage, build_probes, default_row_limit
from .report import REFERENCE, Check, Report

__all__ = ["Check", "Coverage", "Mismatch", "Report", "verify"]

Options = Mapping[str, Any]
Targets = str | Iterable[str] | Mapping[str, Options | list[Options]]

# A target that is named without options is run in each of these ways.
_WAYS: dict[str, list[Options]] = {
    "c": [{"layout": "vector"}, {"layout": "exported"}],
    "python": [{}],
    "sql": [{"dialect": "sqlite"}, {"dialect": "duckdb"}],
}
# Leaf ids come first, since they show best where a fault lies.
_ORDER: tuple[Output, ...] = ("leaves", "raw", "proba", "prediction")
_SMALL_CALLS = 24
_SAMPLE_ROWS = 2000


def verify(
    source: Any,
    X: Any = None,
    *,
    targets: Targets | None = None,
    max_rows: int | None = None,
    **options: Any,
) -> Report:
    """Runs each target, and compares its leaf ids, scores and labels with the source's.

    Beside the rows of ``X``, it builds its own: one that reaches each leaf, and those on and beside each cut, missing
    or unseen. If that takes more than ``max_rows`` rows, it samples the nodes. ``targets`` names the targets, or maps
    each to options for `compile`, or to a list of such. Other ``options`` are those of `load`, or those of `compile`
    for the one target to check.
    """
    model = load(source, **{name: options.pop(name) for name in ("feature_names", "categories") if name in options})
    if options.pop("contributions", False):
        source = model = api.model_to_generate(model, contributions=True)
    threads, targets = options.pop("threads", None), options.pop("target", targets)
    given = None if X is None else read_rows(model.schema, X)
    cases = _Cases(source, model, given, max_rows or default_row_limit(model))
    checks = [_check(cases, target, {"threads": threads, **way}) for target, way in _ways(targets, options)]
    coverage, expectations = next(iter(cases.by_type.values()), None) or cases.of(np.dtype(np.float64))
    from_source = any(expected.from_source for expected, _ in expectations)
    if from_source:
        checks.insert(0, Check(REFERENCE, _compare(expectations, None, adds_in_float64=False)))
    against = (model.origin or "the source model") if from_source else "the model's NumPy reference"
    return Report(against, tuple(checks), coverage, cases.given_rows, cases.refused_rows, targets is not None)


def require_agreement(source: Any, model: Model, release: str) -> None:
    """Refuses a model whose reference departs from its source on a sample of built rows."""
    _, expectations = _Cases(source, model, None, _SAMPLE_ROWS).of(np.dtype(np.float64))
    if _compare(expectations, None, adds_in_float64=False):
        raise UnsupportedModelError(
            f"{model.origin} predicts in a way that treecompile does not know. {release} is newer than the releases "
            "that it was tested with: upgrade treecompile, or train with an earlier release"
        )


class _Cases:
    """The rows to run and their expected answers, for each input type that some target takes."""

    def __init__(self, source: Any, model: Model, given: Rows | None, limit: int) -> None:
        self.source, self.model, self.limit = source, model, limit
        self.given, self.given_rows, self.refused_rows = None, 0, 0
        if given is not None and len(given):
            refused = given.refused()
            self.given_rows, self.refused_rows = int((~refused).sum()), int(refused.sum())
            self.given = given.take(np.flatnonzero(~refused)) if self.given_rows else None
        self.by_type: dict[np.dtype, tuple[Coverage, list[tuple[Expected, bool]]]] = {}

    def of(self, dtype: np.dtype) -> tuple[Coverage, list[tuple[Expected, bool]]]:
        if dtype not in self.by_type:
            built, coverage = build_probes(self.model, dtype, self.limit)
            expectations = [(Expected(self.source, self.model, built), False)]
            if (given := self.given) is not None:
                # A target for a narrower type is judged on the rows as it receives them.
                given = given if dtype == np.float64 else Rows.encoded(given.schema, given.typed(dtype))
                expectations.insert(0, (Expected(self.source, self.model, given), True))
            self.by_type[dtype] = coverage, expectations
        return self.by_type[dtype]


def _ways(targets: Targets | None, options: Options) -> list[tuple[str, Options]]:
    if targets is None:
        targets = TARGETS if not options else "sql" if {"dialect", "connection"} & options.keys() else "c"
    if not isinstance(targets, Mapping):
        targets = dict.fromkeys([targets] if isinstance(targets, str) else targets, options)
    if not targets:
        raise ValueError("targets names no target to verify")
    ways = {name: chosen or _WAYS.get(name, [{}]) for name, chosen in targets.items()}
    return [(name, way) for name, chosen in ways.items() for way in (chosen if isinstance(chosen, list) else [chosen])]


def _check(cases: _Cases, target: str, options: Options) -> Check:
    named = (options.get(name) for name in ("device", "layout", "input_dtype", "dialect"))
    details = [str(value) for value in named if value is not None and value not in ("auto", "exported")]
    title = f"{target} ({', '.join(details)})" if details else target
    try:
        predictor = api.compile(cases.model, target, **options)
        _, expectations = cases.of(np.dtype(getattr(predictor.engine, "input_dtype", np.float64)))
        return Check(title, _compare(expectations, predictor, adds_in_float64=target != "c"))
    except (TargetUnavailableError, UnsupportedModelError) as error:
        return Check(title, skipped=str(error))


def _compare(
    expectations: list[tuple[Expected, bool]], predictor: Predictor | None, adds_in_float64: bool
) -> Mismatch | None:
    """Without a predictor, compares the reference."""
    bound = getattr(predictor and predictor.engine, "score_bound", 0.0)
    for expected, given in expectations:
        for output in (output for output in _ORDER if output in expected.answers):
            results = [expected.reference[output]] if predictor is None else _results(predictor, output, expected.rows)
            for got in results:
                wrong = expected.differences(output, got, adds_in_float64=adds_in_float64, bound=bound)
                if wrong.any():
                    return first_mismatch(expected, output, got, wrong, given)
    return None


def _results(predictor: Predictor, output: Output, rows: Rows) -> Iterable[np.ndarray]:
    """An engine that has other code for a few rows names such batch sizes, and some rows are run again in those."""
    got = flat_answer(predictor.answer(output, rows))
    yield got
    for size in getattr(predictor.engine, "small_batches", ()):
        some = np.arange(0, len(rows), 1 + len(rows) // (_SMALL_CALLS * size))
        got = got.copy()
        got[some] = np.concatenate(
            [flat_answer(predictor.answer(output, part)) for part in rows.take(some).parts(size)]
        )
        yield got
