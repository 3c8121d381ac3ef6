"""One offline page about a model."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from ..importers import load
from ..model import Input
from ..model.files import write_text
from ..model.reference import with_sources
from . import colours
from .leaf_rules import Rules
from .picture import TreePicture
from .scene import compose
from .spelling import TEMPLATES, percent
from .summary import facts
from .view import Node, View
from .wording import PAGE, PICTURE

if TYPE_CHECKING:
    from ..verification import Report

# These keep the page to a size that a browser handles well.
_MOST_NODES, _MOST_NODES_A_TREE, _MOST_LEVELS = 10_000, 2_500, 100
_NODES_PICTURED, _MOST_RULES = 23, 200


@dataclass(frozen=True, repr=False)
class HtmlReport:
    """A page that needs no network and no other file. It shows itself in a notebook."""

    html: str

    def __repr__(self) -> str:
        return "<HtmlReport: see it with .save('report.html')>"

    def _repr_html_(self) -> str:
        return TEMPLATES.render("frame.html.j2", page=self.html)

    def save(self, path: str | Path) -> None:
        write_text(Path(path), self.html)


def html_report(
    source: Any, *, check: Report | None = None, title: str | None = None, max_trees: int = 20
) -> HtmlReport:
    """The first ``max_trees`` trees with their rules, the importances, and a form that follows a row down the trees.

    ``check`` is a result of `verify` to show with them.
    """
    if max_trees < 1:
        raise ValueError(f"max_trees must be 1 or more, not {max_trees}")
    model = load(source)
    view, picture_view = View(model, PAGE), View(model, PICTURE)
    outlines: list[list[Node]] = []
    while len(outlines) < min(max_trees, model.forest.n_trees) and sum(map(len, outlines)) < _MOST_NODES:
        outlines.append(view.top(len(outlines), _MOST_NODES_A_TREE, _MOST_LEVELS))
    trees = [
        {
            "feeds": view.outcomes.feeds(tree),
            "picture": TreePicture(compose(picture_view, tree, picture_view.top(tree, _NODES_PICTURED))),
            "rules": Rules(view, [tree]).html(_MOST_RULES),
        }
        for tree in range(len(outlines))
    ]
    tested = np.array([feature for nodes in outlines for node in nodes for feature in node.conditions], np.intp)
    needed = np.flatnonzero(with_sources(view.model, tested)).tolist()
    data = {
        "features": [_feature_data(view, number) for number in needed if number >= model.n_inputs],
        "trees": [_outline_data(view, nodes) for nodes in outlines],
        "verb": "adds" if view.outcomes.adds_up else "predicts",
    }
    fields = [(at, model.inputs[at], view.wording.subjects[at]) for at in needed if at < model.n_inputs]
    context = {"title": title, "check": check, "trees": trees, "fields": fields, "data": data, "colours": colours}
    return HtmlReport(TEMPLATES.render("report.html.j2", **context, **facts(model)))


def _feature_data(view: View, number: int) -> dict[str, Any]:
    feature = view.model.definitions[number]
    assert not isinstance(feature, Input)
    fields = {name: np.asarray(value).tolist() for name, value in vars(feature).items()}
    return {**fields, "number": number, "kind": type(feature).__name__, "sources": [*map(int, feature.sources)]}


def _outline_data(view: View, nodes: list[Node]) -> list[dict[str, Any]]:
    position = {node: at for at, node in enumerate(nodes)}
    return [
        {
            "index": node.index,
            "id": int(view.forest.id[node.index]),
            "children": [position[child] for child in node.children],
            "leaves": int(view.forest.leaves_under[node.index]),
            "conditions": [{**one._asdict(), "codes": sorted(one.codes)} for one in node.conditions.values()],
            "text": _branch_text(view, node),
            "outcome": node.outcome.text,
            "purity": percent(node.outcome.purity),
            "sureness": view.outcomes.purity_text(node.outcome),
            "support": view.support(node.index),
            "fill": colours.fill(node.outcome),
            "bar": colours.bar(node.outcome),
        }
        for node in nodes
    ]


def _branch_text(view: View, node: Node) -> list[str]:
    """The test that leads to a node, and then what else passes it."""
    if len(node.conditions) != 1:
        return [view.wording.rule(node.conditions.values())]
    (condition,) = node.conditions.values()
    test, extras = view.wording.phrase(condition, view.wording.subjects[condition.feature].name)
    return [test, *extras] if test else [view.wording.clause(condition)]
