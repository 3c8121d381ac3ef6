"""How much a model relies on each input."""

from typing import Any, Literal, get_args

import numpy as np

from ..importers import load
from ..model import Model
from .conditions import starts_split
from .credit import input_shares
from .outcomes import is_mean

Kind = Literal["gain", "splits"]


def feature_importances(source: Any, kind: Kind | None = None) -> dict[str, float]:
    """Each input's share of the gain of all splits, or of their number, largest first.

    By default it is the gain, if the source kept that.
    """
    model = load(source)
    kind = checked_kind(model, kind)
    splits = ~model.forest.is_leaf if kind == "gain" else starts_split(model)
    amounts = _gains(model)[splits] if kind == "gain" else None
    totals = np.bincount(model.forest.feature[splits], amounts, len(model.definitions)) @ input_shares(model)
    shares = totals / (totals.sum() or 1)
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


def _gains(model: Model) -> np.ndarray:
    forest = model.forest
    gains = np.zeros(forest.n_nodes) if forest.gain is None else np.nan_to_num(forest.gain, posinf=0).clip(min=0)
    gains[forest.is_leaf] = 0
    # The trees of a mean each have an equal say, as in scikit-learn's forests.
    if is_mean(model):
        totals = np.bincount(forest.tree, gains)
        gains /= np.where(totals > 0, totals, 1)[forest.tree]
    return gains
