"""How trees do on rows that they did not learn from."""

from collections.abc import Callable
from typing import Any

import numpy as np
from sklearn.model_selection import check_cv
from sklearn.utils import Bunch, gen_batches

from ..model import Forest, Model, Scoring
from ..model.reference import Reference
from .criteria import Criterion
from .data import Data
from .grown import Grown
from .pruning import path_risks

# Rows are walked in batches of about this many values.
_CELLS = 2**22


def reached(forest: Forest, data: Data) -> np.ndarray:
    """Shape (rows, trees): the position in the forest of each row's leaf."""
    walker = Reference(Model(data.schema, forest, Scoring((0.0,) * (forest.output.max() + forest.width))))
    size = max(1, _CELLS // max(data.n_columns, forest.n_trees))
    parts = (data.values[:, rows] for rows in gen_batches(data.n_rows, size))
    return np.concatenate([walker.stops(part.toarray() if data.is_sparse else part) for part in parts])


def node_losses(forest: Forest, data: Data, criterion: type[Criterion]) -> np.ndarray:
    """For each node of one tree, the weighted loss of the rows that pass through it, were it a leaf."""
    predictions = forest.value
    if data.classes:
        bounds = np.cumsum([*map(len, data.classes)])[:-1]
        predictions = np.stack([part.argmax(axis=1) for part in np.split(predictions, bounds, axis=1)], axis=1)
    rows = np.flatnonzero(data.weight)
    nodes, losses = reached(forest, data)[rows, 0], np.zeros(forest.n_nodes)
    while rows.size:
        np.add.at(losses, nodes, data.weight[rows] * criterion.loss(data.y[rows], predictions[nodes]).mean(axis=1))
        rows, nodes = rows[nodes > 0], forest.parent[nodes[nodes > 0]]
    return losses


def pruning_path(grown: Grown) -> Bunch:
    """``ccp_alphas`` starts with 0 for the whole tree, and then has each alpha at which some subtree goes."""
    links, risks = grown.weakest_links(), grown.risks()
    alphas = np.append(0.0, np.unique(links[links > 0]))
    return Bunch(ccp_alphas=alphas, impurities=path_risks(grown.forest.parent, links, risks, alphas))


def cross_validated_path(
    whole: Grown, data: Data, grow: Callable[[Data], Grown], criterion: type[Criterion], cv: Any
) -> Bunch:
    """`pruning_path`, with the mean held-out loss of each of its trees and the best alpha."""
    path = pruning_path(whole)
    # As in CART, each tree of the path stands for the geometric middle of its range of alphas.
    alphas = np.append(np.sqrt(path.ccp_alphas[:-1] * path.ccp_alphas[1:]), np.inf)
    labels = data.y[:, 0]
    losses, weight = np.zeros(len(alphas)), 0.0
    for learn, check in check_cv(cv, labels, classifier=bool(data.classes)).split(labels, labels):
        if data.weight[learn].any():
            grown, held = grow(data.take(learn)), data.take(check)
            risks = node_losses(grown.forest, held, criterion)
            losses += path_risks(grown.forest.parent, grown.weakest_links(), risks, alphas)
            weight += held.weight.sum()
    # The smallest of the best trees.
    best = np.flatnonzero(losses <= losses.min() + 1e-12 * losses.max())[-1]
    return Bunch(**path, losses=losses / (weight or 1.0), best_alpha=float(path.ccp_alphas[best]))
