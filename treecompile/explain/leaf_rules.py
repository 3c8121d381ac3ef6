"""One rule for each leaf."""

import csv
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

from ..importers import load
from ..model.files import replacing, write_text
from ..model.wording import defused
from .conditions import Condition, check_tree, leaves
from .spelling import TEMPLATES, number, padded, percent
from .view import View
from .wording import EXACT, TEXT, Wording

_BATCH = 256
_SHOWN = 60


@dataclass(frozen=True)
class Rule:
    """A leaf and the rows that reach it. A figure that the source did not keep is NaN."""

    tree: int
    # The id that `apply` reports.
    leaf: int
    text: str
    conditions: tuple[Condition, ...]
    # The model's answer, or in an ensemble what this tree puts in.
    prediction: Any
    prediction_text: str
    # The training weight of the leaf, its share of the tree's, and the predicted class's share of it.
    support: float
    share: float
    purity: float


def rules(source: Any, *, tree: int | None = None, show_missing: bool = True) -> "Rules":
    """The rules of one tree or of all. Without ``show_missing``, they do not say where missing values go."""
    view = View(load(source), TEXT, show_missing)
    return Rules(view, range(view.forest.n_trees) if tree is None else [check_tree(view.model, tree)])


class Rules:
    """Yields a `Rule` for each leaf, from left to right. They are worked out when asked for."""

    def __init__(self, view: View, trees: Sequence[int]) -> None:
        self._view, self._trees = view, trees

    def __len__(self) -> int:
        return int((self._view.forest.sizes[list(self._trees)] // 2 + 1).sum())

    def __iter__(self) -> Iterator[Rule]:
        view = self._view
        for tree in self._trees:
            remaining = leaves(view.model, tree)
            while batch := list(islice(remaining, _BATCH)):
                outcomes = view.outcomes.of(tree, [node for node, _ in batch])
                for (node, merged), outcome in zip(batch, outcomes, strict=True):
                    conditions = tuple(merged.values())
                    leaf, text = int(view.forest.id[node]), view.wording.rule(conditions)
                    figures = view.weight(node), view.share(node), outcome.purity
                    yield Rule(tree, leaf, text, conditions, outcome.value, outcome.text, *figures)

    def __str__(self) -> str:
        return self.text()

    def __repr__(self) -> str:
        return self.text(_SHOWN)

    def _repr_html_(self) -> str:
        return self.html(_SHOWN)

    def html(self, limit: int | None = None) -> str:
        """The first ``limit`` rules as an HTML table."""
        return TEMPLATES.render("rules.html.j2", **self._listing(limit))

    def text(self, limit: int | None = None) -> str:
        """The first ``limit`` rules, one to a line."""
        listing = self._listing(limit)
        *columns, last = ([heading, *cells] for heading, cells in listing["columns"].items())
        lines = zip(*(padded(cells, right=cells[0] != self._heading) for cells in columns), last, strict=True)
        return TEMPLATES.render("rules.txt.j2", lines=lines, **listing).rstrip()

    def table(self) -> dict[str, list[Any]]:
        """Columns for a data frame, with None for unknown figures. ``exact_rule`` has the model's own cuts."""
        found, exact = list(self), Wording(self._view.model, EXACT)
        figures = ("tree", "leaf", "prediction", "support", "share", "purity")
        table = {name: [_known(getattr(rule, name)) for rule in found] for name in figures}
        table["rule"] = [rule.text for rule in found]
        table["exact_rule"] = [exact.rule(rule.conditions) for rule in found]
        return table

    def save(self, path: str | Path) -> None:
        """Writes the `table` to a .csv file, or the text to any other."""
        if Path(path).suffix.lower() != ".csv":
            return write_text(Path(path), f"{self}\n")
        table = self.table()
        # Spreadsheets need the byte order mark to read UTF-8.
        with replacing(Path(path)) as draft, draft.open("w", encoding="utf-8-sig", newline="") as file:
            csv.writer(file).writerows([table, *zip(*(map(defused, cells) for cells in table.values()), strict=True)])

    def _listing(self, limit: int | None) -> dict[str, Any]:
        """What the templates show of the first ``limit`` rules. A column with nothing to say is left out."""
        view, found = self._view, list(islice(self, limit))
        feeds = {tree: view.outcomes.feeds(tree) for tree in {rule.tree for rule in found}}
        columns = {
            "tree": [str(rule.tree) * (len(self._trees) > 1) for rule in found],
            "leaf": [str(rule.leaf) for rule in found],
            "samples" if view.counts_samples else "weight": [number(rule.support) for rule in found],
            "share": [percent(rule.share) for rule in found],
            "purity" if view.outcomes.holds_shares else "probability": [percent(rule.purity) for rule in found],
            self._heading: [" to ".join(filter(None, [rule.prediction_text, feeds[rule.tree]])) for rule in found],
        }
        columns = {heading: cells for heading, cells in columns.items() if any(cells)}
        features = dict.fromkeys(condition.feature for rule in found for condition in rule.conditions)
        return {
            "columns": {**columns, "rule": [rule.text for rule in found]},
            "clauses": [view.wording.clauses(rule.conditions) for rule in found],
            "left_out": len(self) - len(found),
            "formulas": view.wording.formulas(features),
        }

    @property
    def _heading(self) -> str:
        return "adds" if self._view.outcomes.adds_up else "predicts"


def _known(cell: Any) -> Any:
    return None if isinstance(cell, float) and math.isnan(cell) else cell
