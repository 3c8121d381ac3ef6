"""How much a model relies on each input."""

from typing import Any, Literal, get_args

import numpy as np

from ..importers import load
from ..model import Model
from ..model.importance import gains, importances

Kind = Literal["gain", "splits"]


def feature_importances(source: Any, kind: Kind | None = None) -> dict[str, float]:
    """Each input's share of the gain of all splits, or of their number, largest first.

    By default it is the gain, if the source kept that.
    """
    model = load(source)
    by_gain = checked_kind(model, kind) == "gain"
    shares = importances(model, gains(model) if by_gain else model.forest.starts_split)
    return {model.inputs[number].name: float(shares[number]) for number in np.argsort(-shares, kind="stable")}


def checked_kind(model: Model, kind: Kind | None) -> Kind:
    gain = model.forest.gain
    has_gains = gain is not None and bool((gain > 0).any())
    if kind is None:
        return "gain" if has_gains else "splits"
    if kind not in get_args(Kind):
        raise ValueError(f"kind must be 'gain' or 'splits', not {kind!r}")
    if kind == "gain" and not has_gains and not model.forest.is_leaf.all():
        raise ValueError("the model does not keep the gains of its splits; use kind='splits'")
    return kind
