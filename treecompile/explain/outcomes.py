"""What a node stands for: a class and its purity, a value, or a term of a score."""

import math
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from ..model import NONE, Forest, Model
from ..model.floats import Floats
from ..model.steps import Pool, run_steps
from .spelling import number, percent, printable, signed
from .subjects import Subject

_MOST_VALUES = 6


class Outcome(NamedTuple):
    text: str
    # A label or a number, or a list of them.
    value: Any
    is_label: bool = False
    # The share of each class, if the node holds those, and the share of the predicted one.
    shares: tuple[float, ...] = ()
    purity: float = math.nan
    # The class that the node speaks for, and how strongly, from 0 to 1. Without a class, from -1 to 1.
    leaning: int | None = None
    strength: float = 0.0


def expected_values(forest: Forest) -> Floats:
    """Shape (nodes, width): the mean of the leaves below each node, by training weight or else all alike."""
    known = forest.weight is not None and np.isfinite(forest.weight[forest.is_leaf]).all()
    weight = np.array(forest.weight if known else np.ones(forest.n_nodes)).clip(min=0)
    values = forest.value.copy()
    for splits in reversed(list(forest.levels())):
        left, right = forest.left[splits], forest.right[splits]
        weight[splits] = total = weight[left] + weight[right]
        share = np.divide(weight[left], total, out=np.full(len(splits), 0.5), where=total > 0)[:, None]
        values[splits] = share * values[left] + (1 - share) * values[right]
    return values


def statistic(forest: Forest, name: str, node: int) -> float:
    """A node's "weight" or "impurity", which is NaN where the source kept none."""
    return math.nan if (values := getattr(forest, name)) is None else float(values[node])


def score_names(model: Model, count: int) -> list[str]:
    """Names for ``count`` scores of a row: their classes, where they are those of one label."""
    classes, scoring = class_names(model), model.scoring
    if count == 1:
        return classes[-1:] if len(classes) in (1, 2) else [""]
    # The totals of a committee belong to its members, even if there are as many as classes.
    of_members = count == scoring.n_totals and any(isinstance(step, Pool) for step in scoring.prediction)
    return classes if count == len(classes) and not of_members else [f"output {at}" for at in range(count)]


def class_names(model: Model) -> list[str]:
    """Empty unless the model gives each row one label."""
    decision = model.scoring.decision
    return [*map(class_name, decision.classes[0].tolist())] if decision and len(decision.classes) == 1 else []


def class_name(label: Any) -> str:
    """A label that is a number would be taken for one more figure."""
    return f"class {printable(label)}" if type(label) in (int, float) else printable(label)


def sureness(share: Any, n_classes: int) -> Any:
    """From 0 for a class that has no more than an even share, to 1 for one that has all."""
    return np.clip((share * n_classes - 1) / max(n_classes - 1, 1), 0, 1)


def predictions(model: Model, totals: Floats) -> list[Outcome]:
    """What the model answers for each row of totals."""
    scoring, decision = model.scoring, model.scoring.decision
    scores = run_steps(scoring.prediction, totals)
    if decision is None:
        return [_of_numbers(row, number) for row in scores.tolist()]
    chosen = decision.class_numbers(scores)
    if len(decision.classes) == 1 and model.widths.get("proba") == len(decision.classes[0]):
        return _of_shares(decision.classes[0], run_steps(scoring.steps("proba"), totals), chosen[:, 0])
    labels = zip(*(classes[at].tolist() for classes, at in zip(decision.classes, chosen.T, strict=True)), strict=True)
    if len(decision.classes) > 1:
        return [Outcome(_listed([*map(printable, row)]), list(row), True) for row in labels]
    pairs = zip(labels, chosen[:, 0].tolist(), strict=True)
    return [Outcome(class_name(label), label, True, leaning=at, strength=1) for (label,), at in pairs]


class Outcomes:
    """A lone tree's nodes show the model's own answers. In an ensemble, they show what their tree puts in."""

    def __init__(self, model: Model, subjects: Sequence[Subject]) -> None:
        self.model, self.subjects = model, subjects
        self.classes = class_names(model)

    def of(self, tree: int, nodes: Sequence[int]) -> list[Outcome]:
        model, forest = self.model, self.model.forest
        values = self._values[list(nodes)]
        if forest.n_trees == 1:
            outcomes = predictions(model, model.lone_totals(values))
        elif self.holds_shares and model.scoring.decision:
            outcomes = _of_shares(model.scoring.decision.classes[0], values, values.argmax(axis=1))
        else:
            outcomes = [_of_numbers(row, signed if self.adds_up else number) for row in values.tolist()]
        if not outcomes[0].is_label:
            outcomes = self._shaded(outcomes, values, tree)
        return [self._with_formula(outcome, node) for outcome, node in zip(outcomes, nodes, strict=True)]

    def purity_text(self, outcome: Outcome) -> str:
        """Empty where the node has no share for each class."""
        return f"{percent(outcome.purity)} {'pure' if self.holds_shares else 'likely'}" if outcome.shares else ""

    def feeds(self, tree: int) -> str:
        """The score that one tree of an ensemble adds to, if it has a name."""
        forest = self.model.forest
        named = forest.n_trees > 1 and forest.width == 1
        return score_names(self.model, self.model.scoring.n_totals)[forest.output[tree]] if named else ""

    @cached_property
    def adds_up(self) -> bool:
        """Whether the trees are terms of a sum, as in boosting, and not each an answer of its own."""
        model = self.model
        is_answer = model.is_mean or self.holds_shares or model.scoring.median_weights is not None
        return model.forest.n_trees > 1 and not is_answer

    @cached_property
    def holds_shares(self) -> bool:
        """Whether each leaf holds the share of each class among its rows."""
        leaves = self.model.forest.value[self.model.forest.is_leaf]
        fits = leaves.shape[1] == len(self.classes)
        return bool(fits and (leaves >= 0).all() and np.allclose(leaves.sum(axis=1), 1))

    @cached_property
    def _values(self) -> Floats:
        stored = self.model.forest.value
        return stored if np.isfinite(stored).all() else expected_values(self.model.forest)

    def _shaded(self, outcomes: list[Outcome], values: Floats, tree: int) -> list[Outcome]:
        """Places each node among its tree's leaves: by the largest of its class scores, or else by its first number."""
        forest, by_class = self.model.forest, self.model.forest.width == len(self.classes) > 1
        span = slice(forest.root[tree], forest.root[tree] + forest.sizes[tree])
        leaves = forest.value[span][forest.is_leaf[span]]
        leanings = values.argmax(axis=1).tolist() if by_class else [None] * len(values)
        numbers, leaves = (part.max(axis=1) if by_class else part[:, 0] for part in (values, leaves))
        middle = 0.0 if self.adds_up else leaves.min() / 2 + leaves.max() / 2
        strengths = ((numbers - middle) / (np.abs(leaves - middle).max() or 1)).clip(-1, 1).tolist()
        return [
            outcome._replace(leaning=leaning, strength=strength)
            for outcome, leaning, strength in zip(outcomes, leanings, strengths, strict=True)
        ]

    def _with_formula(self, outcome: Outcome, node: int) -> Outcome:
        formulas = self.model.forest.formula
        if formulas is None or formulas[node] == NONE:
            return outcome
        subject = self.subjects[formulas[node]]
        text = f"{subject.formula or subject.name}{f' ({outcome.text} if missing)' * subject.allows_missing}"
        return outcome._replace(text=text, value=text)


def _of_shares(classes: np.ndarray, shares: np.ndarray, chosen: np.ndarray) -> list[Outcome]:
    labels = classes.tolist()
    return [
        Outcome(class_name(labels[at]), labels[at], True, tuple(row), row[at], at, sureness(row[at], len(labels)))
        for row, at in zip(shares.tolist(), chosen.tolist(), strict=True)
    ]


def _of_numbers(values: list[float], spell: Callable[[float], str]) -> Outcome:
    return Outcome(_listed([*map(spell, values)]), values[0] if len(values) == 1 else values)


def _listed(texts: list[str]) -> str:
    return ", ".join(texts[:_MOST_VALUES]) + ", ..." * (len(texts) > _MOST_VALUES)
