"""Why one row gets its answer."""

import math
from dataclasses import asdict, dataclass, replace
from typing import Any

import numpy as np

from ..importers import load
from ..model import NONE, Model, Rows
from ..model.features import Bucket, Truncate
from ..model.reference import Reference, feature_values
from .conditions import Condition, check_tree, walk
from .credit import Ledger
from .outcomes import Outcome, class_names, predictions, score_names
from .spelling import TEMPLATES, counted, exact_number, number, padded, printable
from .view import View, one_row
from .wording import PLAIN

_MOST_REASONS = 10


@dataclass(frozen=True)
class Step:
    """A step to the node with the id ``node``. A leaf has an ``outcome``."""

    node: int
    reason: str
    # The part of the row that gets here, and how often a missing value has split the row on the way.
    share: float
    forks: int
    is_fork: bool
    outcome: str
    support: str


@dataclass(frozen=True, repr=False)
class Explanation:
    """A row's path through one tree, and what each input adds to its score over all trees.

    ``contributions`` come largest first, and add up with ``base`` to ``score``.
    """

    row: dict[str, Any]
    prediction: Any
    probability: float | None
    tree: int
    path: tuple[Step, ...]
    # The class or the output that the score belongs to.
    score_name: str
    score: float
    base: float
    contributions: dict[str, float]
    text: str = ""

    def __repr__(self) -> str:
        return self.text

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)


def explain_row(source: Any, row: Any, *, tree: int | None = None, score: int | None = None) -> Explanation:
    """Explains the answer for ``row``, which is a mapping, a flat list, or any ``X`` of one row.

    ``score`` is a column of `predict_raw`, by default the predicted class's. ``tree`` is by default its first tree.
    """
    model = load(source)
    rows = one_row(model.schema, row)
    model = model.for_types(rows.dtypes)
    answer = predictions(model, Reference(model).totals(feature_values(model, rows)))[0]
    ledger, view = Ledger(model), View(model, PLAIN)
    score = _checked_score(score, answer, ledger)
    tree = int((model.forest.output == score).argmax()) if tree is None else check_tree(model, tree)
    *credits, base = ledger.of_rows(rows)[0, :, score].tolist()
    cells = _cells(model, rows)
    ranked = sorted(zip(model.schema.names, credits, strict=True), key=lambda pair: -abs(pair[1]))
    explanation = Explanation(
        row=cells,
        prediction=answer.value,
        probability=answer.purity if answer.shares else None,
        tree=tree,
        path=_path(view, tree, view.values(rows), cells),
        score_name=score_names(model, ledger.n_scores)[score],
        score=sum(credits, base),
        base=base,
        contributions={name: credit for name, credit in ranked if name in cells},
    )
    context = {"answer": answer, "view": view, "ledger": ledger, "sum": _sum_lines(explanation)}
    return replace(explanation, text=TEMPLATES.render("why.txt.j2", **vars(explanation), **context).rstrip())


def _checked_score(score: int | None, answer: Outcome, ledger: Ledger) -> int:
    if score is None:
        return (answer.leaning or 0) if score_names(ledger.model, ledger.n_scores) == class_names(ledger.model) else 0
    if not isinstance(score, int | np.integer) or not 0 <= score < ledger.n_scores:
        raise ValueError(f"score must be a whole number from 0 to {ledger.n_scores - 1}, not {score!r}")
    return int(score)


def _cells(model: Model, rows: Rows) -> dict[str, Any]:
    """The row as the user wrote it, without the digits that widening a float32 adds."""
    cells = {column.name: rows.cells(at)[0] for at, column in enumerate(model.inputs) if not column.ignored}
    narrow = {column.name for column, dtype in zip(model.inputs, rows.dtypes, strict=True) if dtype == np.float32}
    return {
        name: float(str(np.float32(cell))) if name in narrow and isinstance(cell, float) else cell
        for name, cell in cells.items()
    }


def _cell_text(cell: Any) -> str:
    return "missing" if cell is None else printable(cell, ",{}") if isinstance(cell, str) else exact_number(cell)


def _path(view: View, tree: int, values: np.ndarray, cells: dict[str, Any]) -> tuple[Step, ...]:
    taken = list(walk(view.model, tree, values))
    outcomes = view.outcomes.of(tree, [branch.node for _, branch, _ in taken])
    steps = {NONE: Step(NONE, "", 1.0, 0, False, "", "")}
    for (split, (node, merged), share), outcome in zip(taken, outcomes, strict=True):
        reasons = [_reason(view, condition, values, cells) for condition in merged.values()]
        is_fork = share < steps[split].share
        steps[node] = Step(
            node=int(view.forest.id[node]),
            reason=" and ".join(reasons),
            share=float(share),
            forks=steps[split].forks + is_fork,
            is_fork=is_fork,
            outcome=outcome.text if view.forest.is_leaf[node] else "",
            support=view.support(node),
        )
    return tuple(step for step in steps.values() if step.reason or step.outcome)


def _reason(view: View, condition: Condition, values: np.ndarray, cells: dict[str, Any]) -> str:
    subject, value = view.wording.subjects[condition.feature], values[condition.feature]
    return TEMPLATES.render(
        "reason.txt.j2",
        name=subject.name,
        shown=_value_text(view, condition.feature, values, cells),
        test=view.wording.phrase(condition, value=value).test,
        is_missing=np.isnan(value),
        is_unseen=subject.other_is_unseen and value + 1 == view.model.n_codes(condition.feature),
    ).strip()


def _value_text(view: View, feature: int, values: np.ndarray, cells: dict[str, Any]) -> str:
    model = view.model
    if isinstance(definition := model.definitions[feature], Truncate | Bucket):
        feature = definition.source
    if feature < model.n_inputs:
        return _cell_text(cells.get(model.inputs[feature].name))
    if model.n_codes(feature) is None or np.isnan(values[feature]):
        return number(values[feature], 7) or "missing"
    return view.wording.subjects[feature].code_name(int(values[feature]))


def _sum_lines(explanation: Explanation) -> list[tuple[str, str]]:
    """The base, the largest contributions with their cells, the others together, and the score, aligned."""
    base, score, credits = explanation.base, explanation.score, explanation.contributions
    largest = max(map(abs, [base, score, *credits.values()]))
    places = max(0, 3 - math.floor(math.log10(largest))) if 0 < largest < math.inf else 0
    names = [name for name, credit in credits.items() if round(credit, places)]
    shown, others = names[:_MOST_REASONS], names[_MOST_REASONS:]
    terms = [(credits[name], f"{printable(name)} is {_cell_text(explanation.row[name])}") for name in shown]
    terms += [(sum(credits[name] for name in others), counted(len(others), "other input"))] * bool(others)
    amounts = [f"{base:,.{places}f}", *(f"{credit:+,.{places}f}" for credit, _ in terms), f"{score:,.{places}f}"]
    return list(zip(padded(amounts, right=True), ["", *(text for _, text in terms), ""], strict=True))
