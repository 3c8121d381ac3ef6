"""C5.0's winnowing: a trial tree on half of the rows shows which columns help on the other half."""

from dataclasses import replace

import numpy as np

from ....model import NONE
from ..multiway import MultiwayTree
from ..sample import Sample, dealt
from .learner import Learner


def winnow(learner: Learner) -> Learner:
    """The same learner, with only the columns that are worth keeping."""
    sample, grower = learner.sample, learner.grower
    half = _first_half(sample)
    if not half.any():
        return learner
    lenient = replace(grower, min_cases=max(grower.min_cases / 2, 2), filters_gain=False)
    trial = replace(learner, grower=lenient, global_pruning=False)
    costs = 1 - np.eye(sample.n_classes) if learner.costs is None else learner.costs

    def held_out_cost(tree: MultiwayTree) -> float:
        return (sample.weight - half) @ costs[sample.y, learner.labels(learner.class_shares(tree))]

    tree = trial.grow(half)
    tried = _columns(tree)
    base = held_out_cost(trial.prune(tree, half))
    harmful = set()
    tree.values = sample.values.copy()
    for column in _columns(tree):
        tree.values[column] = np.nan
        if held_out_cost(tree) < base:
            harmful.add(column)
        tree.values[column] = sample.values[column]
    # The harmful columns go only if a tree without all of them is no worse.
    narrower = _limited_to(trial, tried - harmful)
    if harmful and held_out_cost(narrower.prune(narrower.grow(half), half)) <= base:
        tried -= harmful
    return _limited_to(learner, tried)


def _first_half(sample: Sample) -> np.ndarray:
    """The weights of every other case of each class, up to half of all cases."""
    half = np.zeros_like(sample.weight)
    for label in range(sample.n_classes):
        rows = np.flatnonzero(sample.y == label)
        half[rows] = dealt(sample.weight[rows], 0, 2)
    return np.minimum(half, sample.weight.sum() // 2 - half.cumsum() + half).clip(min=0)


def _columns(tree: MultiwayTree) -> set[int]:
    return set(tree.column[tree.reachable()].tolist()) - {NONE}


def _limited_to(learner: Learner, columns: set[int]) -> Learner:
    return replace(learner, grower=replace(learner.grower, allowed=sorted(columns)))
