"""The rounds of gradient boosting."""

from dataclasses import replace
from typing import Any

import numpy as np

from ..model import Forest
from .criteria import Newton
from .data import Data
from .grower import Sample, grow
from .grown import Grown
from .held_out import reached
from .losses import Loss, RobustLoss
from .parameters import count_features, limits_of
from .runs import Runs
from .search import binned_finder


class Scores:
    """The running scores of some rows."""

    def __init__(self, data: Data, loss: Loss, start: tuple[float, ...]) -> None:
        self.data, self.loss, self.y = data, loss, np.ascontiguousarray(data.y[:, 0])
        self.values = np.array(start)[:, None].repeat(data.n_rows, axis=1)

    def add(self, forest: Forest) -> None:
        for output, leaves in zip(forest.output, reached(forest, self.data).T, strict=True):
            self.values[output] += forest.value[leaves, 0]

    def mean_loss(self) -> float:
        return float((self.loss.losses(self.y, self.values) * self.data.weight).sum() / self.data.weight.sum())


class Booster:
    """Grows one stage after another, with the parameters of ``estimator``. Every row has a weight."""

    def __init__(self, estimator: Any, scores: Scores) -> None:
        data, loss = scores.data, scores.loss
        self.estimator, self.scores = estimator, scores
        self.weight = None if (data.weight == 1).all() else data.weight
        least = loss.min_leaf_weight * min(data.weight.mean(), 1)
        self.limits = replace(limits_of(estimator, data), min_weight_leaf=least)
        if self.limits.monotonic is not None and isinstance(loss, RobustLoss):
            raise ValueError(f"monotonic_cst is not supported with loss={estimator.loss!r}")
        self.finder = binned_finder(data, count_features(estimator.max_features, data), estimator.max_bins)

    def stage(self, seed: np.uint64) -> Grown:
        """A tree for each score, already added to the scores."""
        scores = self.scores
        rows, left_out = self._subsample(seed)
        others = scores.data.take(left_out) if left_out.size else None
        descents, curvatures = scores.loss.slopes(scores.y, scores.values)
        if self.weight is not None:
            descents = descents * self.weight
            curvatures = self.weight[None] if curvatures is None else curvatures * self.weight
        trees = []
        for output, descent in enumerate(descents):
            sample = Sample(rows, None if curvatures is None else curvatures[output, rows], seed + np.uint64(output))
            leaves = np.zeros(scores.data.n_rows, np.intp)
            criterion = Newton(descent, self.estimator.l2_regularization, self._category_cost(descent, sample))
            grown = grow(self.finder, criterion, self.limits, [sample], leaves)
            grown = self._as_step(grown.with_ordinal_sets(scores.data), rows, leaves, output)
            if others is not None:
                leaves[left_out] = reached(grown.forest, others)[:, 0]
            scores.values[output] += grown.forest.value[:, 0].take(leaves)
            trees.append(grown)
        return Grown.joined(trees)

    def _category_cost(self, descent: np.ndarray, sample: Sample) -> float:
        """Twice the variance of a row's step, which is what Akaike's criterion charges for a parameter."""
        if not self.scores.data.nominal.any():
            return 0.0
        curvature = len(sample.rows) if sample.weight is None else sample.weight.sum()
        return 2 * np.square(descent[sample.rows]).sum() / curvature

    def _subsample(self, seed: np.uint64) -> tuple[np.ndarray, np.ndarray]:
        n_rows = self.scores.data.n_rows
        if self.estimator.subsample == 1:
            return np.arange(n_rows), np.arange(0)
        size, chosen = max(1, int(self.estimator.subsample * n_rows)), np.zeros(n_rows, bool)
        chosen[np.random.default_rng(seed).choice(n_rows, size, replace=False, shuffle=False)] = True
        return np.flatnonzero(chosen), np.flatnonzero(~chosen)

    def _as_step(self, grown: Grown, rows: np.ndarray, leaves: np.ndarray, output: int) -> Grown:
        """Shrinks the values, and gives the nodes the weight of their rows in place of their curvature."""
        forest, weight = grown.forest, grown.count.astype(np.float64)
        if self.weight is not None:
            weight = forest.subtree_sums(np.bincount(leaves[rows], self.weight[rows], forest.n_nodes))
        value = forest.value
        if isinstance(loss := self.scores.loss, RobustLoss):
            steps = self._leaf_steps(loss, rows, leaves[rows], forest.n_nodes)
            value = np.where(forest.is_leaf, steps, forest.subtree_sums(steps * weight) / weight)[:, None]
        value, outputs = value * self.estimator.learning_rate, np.array([output], np.int32)
        return replace(grown, forest=replace(forest, value=value, weight=weight, output=outputs))

    def _leaf_steps(self, loss: RobustLoss, rows: np.ndarray, leaves: np.ndarray, n_nodes: int) -> np.ndarray:
        """With 0 for the inner nodes."""
        sizes, steps = np.bincount(leaves, minlength=n_nodes), np.zeros(n_nodes)
        rows = rows[leaves.astype(np.min_scalar_type(n_nodes)).argsort(kind="stable")]
        residuals = (self.scores.y - self.scores.values[0])[rows]
        weight = None if self.weight is None else self.weight[rows]
        steps[sizes > 0] = loss.steps(residuals, weight, Runs(sizes[sizes > 0]))
        return steps
