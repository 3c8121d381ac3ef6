"""How what a feature contributes is shared among the inputs behind it."""

import numpy as np
from scipy import sparse

from .features import ByType, Linear
from .floats import Floats
from .model import Model


def term_sizes(feature: Linear) -> np.ndarray:
    """How much each term of a sum counts: by how it varied in training if that is known, or else by its weight."""
    sizes = np.abs(feature.sizes or feature.weights)
    return sizes if sizes.any() else np.ones(len(sizes))


def input_shares(model: Model) -> sparse.csr_array:
    """Shape (features, inputs): each input's part in each feature. A sum gives its terms parts by their sizes."""
    parts: list[dict[int, float]] = [{number: 1.0} for number in range(model.n_inputs)]
    for feature in model.features:
        sources = feature.sources[:1] if isinstance(feature, ByType) else feature.sources
        weights = term_sizes(feature) if isinstance(feature, Linear) else np.ones(len(sources))
        parts.append({})
        for source, weight in zip(sources, (weights / weights.sum()).tolist(), strict=True):
            for number, share in parts[source].items() if weight else ():
                parts[-1][number] = parts[-1].get(number, 0.0) + weight * share
    shares = [share for part in parts for share in part.values()]
    numbers = [number for part in parts for number in part]
    return sparse.csr_array((shares, numbers, np.cumsum([0, *map(len, parts)])), (len(parts), model.n_inputs))


def importances(model: Model, amounts: np.ndarray) -> Floats:
    """Each input's share of an amount that is given for each node."""
    splits = ~model.forest.is_leaf
    totals = np.bincount(model.forest.feature[splits], amounts[splits], len(model.definitions)) @ input_shares(model)
    return totals / (totals.sum() or 1)


def gains(model: Model) -> np.ndarray:
    forest = model.forest
    amounts = np.zeros(forest.n_nodes) if forest.gain is None else np.nan_to_num(forest.gain, posinf=0).clip(min=0)
    amounts[forest.is_leaf] = 0
    # The trees of a mean each have an equal say, as in scikit-learn's forests.
    if model.is_mean:
        totals = np.bincount(forest.tree, amounts)
        amounts /= np.where(totals > 0, totals, 1)[forest.tree]
    return amounts
