"""The search by information gain that ID3, C4.5 and C5.0 share."""

from abc import abstractmethod
from dataclasses import dataclass

import numpy as np

from ...model import NONE
from ..impurity import entropy_mass
from .growing import Grower, Level, compact
from .multiway import MultiwayTree
from .significance import gain_mass

# Weights and scores that are this close are equal.
TOLERANCE = 1e-6


@dataclass(frozen=True)
class Offer:
    """One column's best test for each node of a level."""

    # In bits a case, and -inf where the column has no test.
    gain: np.ndarray
    # The entropy of the branches' weights, with the missing values as one more branch.
    information: np.ndarray
    n_branches: np.ndarray
    # Cuts, or tables of each code's branch.
    tests: np.ndarray


@dataclass(frozen=True)
class Cuts:
    """The best cut of one column, for the ``nodes`` of a level that have an admissible one."""

    nodes: np.ndarray
    gain: np.ndarray
    # Shape (nodes, 2): the weight on each side, and the nearest value on each side.
    weights: np.ndarray
    neighbours: np.ndarray
    # How many cuts were admissible, and the distance between the node's least and greatest values.
    count: np.ndarray
    span: np.ndarray


@dataclass
class InformationGrower(Grower):
    # The weight that two branches of a test must have.
    min_cases: float

    # Values must be further apart than this for a cut to pass between them.
    min_gap = 0.0
    # A later cut must gain this much more than an earlier one to replace it.
    cut_margin = 1e-12

    @abstractmethod
    def choose(self, level: Level, columns: list[int], offers: list[Offer]) -> np.ndarray:
        """For each node, the position of the offer that it takes, or -1."""

    def columns(self) -> list[int]:
        return list(range(len(self.sample.values)))

    def min_side(self, known: np.ndarray) -> np.ndarray:
        """The weight that each side of a cut needs, from the weight of the known values."""
        return np.full(len(known), self.min_cases)

    def cut_gain(self, level: Level, column: int, cuts: Cuts) -> np.ndarray:
        """The gain of each cut after any charge for the search, or -inf to withdraw it."""
        return cuts.gain

    def threshold(self, distinct: np.ndarray, below: np.ndarray, above: np.ndarray) -> np.ndarray:
        middle = below / 2 + above / 2
        return np.where(middle < above, middle, below)

    def may_split(self, level: Level) -> np.ndarray:
        return (level.weight >= 2 * self.min_cases - TOLERANCE) & (level.weight - level.stats.max(axis=1) > TOLERANCE)

    def set_tests(self, tree: MultiwayTree, level: Level) -> None:
        columns, nominal = self.columns(), self.sample.is_nominal
        offers = [(self.offer_categories if nominal[column] else self.offer_cut)(level, column) for column in columns]
        chosen = self.choose(level, columns, offers)
        for position in np.unique(chosen[chosen != NONE]):
            takers, column = chosen == position, columns[position]
            set_test = tree.set_tables if nominal[column] else tree.set_cuts
            set_test(level.nodes[takers], column, offers[position].tests[takers])

    def offer_categories(self, level: Level, column: int) -> Offer:
        """One branch for each category."""
        tables = level.tables(column)
        known, weights = tables[:, :-1], tables.sum(axis=2)
        gain = gain_mass(known) / level.weight
        valid = (weights[:, :-1] >= self.min_cases - TOLERANCE).sum(axis=1) >= 2
        tests = np.broadcast_to(np.arange(known.shape[1]), known.shape[:2])
        n_branches = (weights[:, :-1] > 0.5).sum(axis=1)
        return Offer(np.where(valid, gain, -np.inf), entropy_mass(weights) / level.weight, n_branches, tests)

    def offer_cut(self, level: Level, column: int) -> Offer:
        cuts = self._best_cuts(level, column)
        gain, information, tests = np.full(len(level), -np.inf), np.zeros(len(level)), np.zeros(len(level))
        weight = level.weight[cuts.nodes]
        missing = (weight - cuts.weights.sum(axis=1)).clip(min=0)
        gain[cuts.nodes] = self.cut_gain(level, column, cuts)
        information[cuts.nodes] = entropy_mass(np.column_stack([cuts.weights, missing])) / weight
        tests[cuts.nodes] = self.threshold(self.sample.coded[column][0], *cuts.neighbours.T)
        return Offer(gain, information, np.full(len(level), 2), tests)

    def _best_cuts(self, level: Level, column: int) -> Cuts:
        node, value, running = _running_counts(level, column)
        bounds = np.searchsorted(node, np.arange(len(level) + 1))
        start, stop = running.take(bounds[:-1], axis=1), running.take(bounds[1:], axis=1)
        total = running.sum(axis=0)
        least = self.min_side(np.diff(total[bounds])) - TOLERANCE
        # A cut at position i passes between the values i - 1 and i.
        admissible = (total[1:-1] >= (total[bounds[:-1]] + least)[node[1:]]) & (node[1:] == node[:-1])
        admissible &= (total[1:-1] <= (total[bounds[1:]] - least)[node[1:]]) & (value[:-1] + self.min_gap < value[1:])
        places = np.flatnonzero(admissible) + 1
        owner, reached = node[places], running.take(places, axis=1)
        left, right = reached - start.take(owner, axis=1), stop.take(owner, axis=1) - reached
        gain = entropy_mass(stop - start, 0)[owner] - entropy_mass(left, 0) - entropy_mass(right, 0)
        gain /= level.weight[owner]
        firsts = np.flatnonzero(np.diff(owner, prepend=NONE))
        best, nodes = first_best(gain, firsts, self.cut_margin), owner[firsts]
        return Cuts(
            nodes,
            gain[best],
            weights=np.column_stack([left[:, best].sum(axis=0), right[:, best].sum(axis=0)]),
            neighbours=np.column_stack([value[places[best] - 1], value[places[best]]]),
            count=np.diff(firsts, append=len(gain)),
            span=value[bounds[nodes + 1] - 1] - value[bounds[nodes]],
        )


def first_best(scores: np.ndarray, starts: np.ndarray, margin: float) -> np.ndarray:
    """In each run of scores, the one that a scan keeps if a later score must be ``margin`` better to replace it."""
    sizes = np.diff(starts, append=len(scores))
    behind = np.repeat(np.maximum.reduceat(scores, starts), sizes) - scores
    close = np.flatnonzero(behind <= 2 * margin)
    best = close[np.searchsorted(close, starts)]
    # Unless the first score near the top is the top, the scan's whole path matters.
    for run in np.flatnonzero(behind[best] > 0).tolist():
        own = scores[starts[run] : starts[run] + sizes[run]]
        records, kept = np.maximum.accumulate(own), 0
        for place in (np.flatnonzero(records[1:] > records[:-1]) + 1).tolist():
            kept = place if own[place] > own[kept] + margin else kept
        best[run] = starts[run] + kept
    return best


def first_best_offer(scores: np.ndarray, margin: float) -> np.ndarray:
    """`first_best` among scores of shape (offers, nodes), and -1 for a node where none is above the tolerance."""
    scores = np.vstack([np.full(scores.shape[1], TOLERANCE), scores])
    starts = np.arange(0, scores.size, len(scores))
    return first_best(scores.T.ravel(), starts, margin) - starts - 1


def _running_counts(level: Level, column: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The distinct pairs of a node and a known value, in order, and shape (classes, pairs + 1): the weight before."""
    sample, distinct, codes = level.sample, level.sample.coded[column][0], level.codes(column)
    known, bits = codes < len(distinct), len(distinct).bit_length()
    cases = level.cases.at(level.cases.nodes << bits | codes).where(known)
    keys, position = compact(cases.nodes, len(level) << bits)
    size = len(keys) + 1
    counts = np.bincount(sample.y[cases.rows] * size + position + 1, cases.weights, sample.n_classes * size)
    return keys >> bits, distinct[keys & (1 << bits) - 1], counts.reshape(-1, size).cumsum(axis=1, dtype=np.float64)
