"""A model in a few lines."""

from typing import Any

from ..importers import load
from ..model import Model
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
    return {
        "model": model,
        "classes": [*map(printable, decision.classes[0])] if decision and len(decision.classes) == 1 else [],
        "n_leaves": int(forest.is_leaf.sum()),
        "depth": forest.height,
        "kind": checked_kind(model, None),
        "importances": {name: share for name, share in feature_importances(model).items() if share},
    }
