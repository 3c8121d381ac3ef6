"""A model in a few lines."""

from typing import Any

import numpy as np

from ..importers import load
from ..model import Model
from .conditions import starts_split
from .importances import checked_kind, feature_importances
from .spelling import TEMPLATES, padded, printable

_MOST_INPUTS = 12


def describe(source: Any) -> str:
    """What a model predicts, how large it is, and which inputs it relies on most."""
    model = load(source)
    found = facts(model)
    ranked = list(found["importances"].items())[:_MOST_INPUTS]
    names = padded([printable(name) for name, _ in ranked])
    return TEMPLATES.render("summary.txt.j2", ranked=ranked, names=names, **found).rstrip()


def facts(model: Model) -> dict[str, Any]:
    forest, decision = model.forest, model.scoring.decision
    # A multiway split is one level, however many tests it takes.
    depth, is_level = np.zeros(forest.n_nodes, np.int64), starts_split(model)
    for splits in forest.levels():
        depth[forest.left[splits]] = depth[forest.right[splits]] = depth[splits] + is_level[splits]
    return {
        "model": model,
        "classes": [*map(printable, decision.classes[0])] if decision and len(decision.classes) == 1 else [],
        "n_leaves": int(forest.is_leaf.sum()),
        "depth": int(depth.max()),
        "kind": checked_kind(model, None),
        "importances": {name: share for name, share in feature_importances(model).items() if share},
    }
