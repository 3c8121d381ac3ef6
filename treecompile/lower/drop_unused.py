"""Drops the derived features that nothing reads."""

from itertools import compress

from ..model import Model
from ..model.reference import used_features, with_sources


def drop_unused(model: Model) -> Model:
    if not model.features:
        return model
    kept = with_sources(model, used_features(model))
    kept[: model.n_inputs] = True
    return model.renumbered(list(compress(model.features, kept[model.n_inputs :])), (kept.cumsum() - 1).tolist())
