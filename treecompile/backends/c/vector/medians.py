"""Tables for a weighted median of the trees."""

import numpy as np

from ....model import Model
from .tables import Tables, bits_for


def add_median(tables: Tables, model: Model) -> None:
    """The candidates are the distinct leaf values, as a total that starts at 0 holds them."""
    weights = model.scoring.median_weights
    tables.define(MEDIAN=weights is not None)
    if weights is None:
        return
    values = np.unique(0.0 + model.forest.value[model.forest.is_leaf])
    size = 1 << int(bits_for(len(values) - 1))
    tables.add("candidate", np.float64, np.pad(values, (0, size - len(values)), "edge"))
    tables.add("tree_weight", np.float64, weights)
    tables.add("half_weight", np.float64, 0.5 * sum(weights))
    tables.define(N_CANDIDATES=size)
