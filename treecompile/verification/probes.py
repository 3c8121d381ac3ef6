"""Rows built to find faults: one for each leaf, and those on and beside each test at the node that makes it."""

from dataclasses import dataclass

import numpy as np

from ..lower import lower
from ..model import NONE, Model, Rows
from ..model.features import Linear
from ..model.floats import Floats
from ..model.nodes import Ints
from ..model.reference import Reference
from .paths import Grid, Solver

# Some sources refuse a number that float32 cannot hold, so larger ones are used only where a test calls for them.
MODERATE = 1e30

_ROWS_A_NODE = 3
_RANDOM_ROWS = 64


@dataclass(frozen=True)
class Coverage:
    """``unreachable`` counts the leaves whose conditions contradict each other."""

    rows: int
    leaves: int
    leaves_reached: int
    unreachable: int
    splits: int
    splits_probed: int
    sampled: bool


def default_row_limit(model: Model) -> int:
    """As many rows as the slowest target runs in seconds."""
    depth = int(model.forest.depth.max())
    return max(500, min(200_000, 4_000_000 // max(model.forest.n_trees, model.n_inputs // 2, depth)))


def build_probes(model: Model, dtype: np.dtype, limit: int) -> tuple[Rows, Coverage]:
    """About ``limit`` rows at most. If all nodes need more, a seeded sample of them is probed."""
    model = lower(model, dtype)
    forest = model.forest
    rng = np.random.default_rng(0)
    solver = Solver(model, Grid(dtype), rng)
    sampled = forest.n_nodes * _ROWS_A_NODE > limit
    nodes = np.sort(rng.permutation(forest.n_nodes)[: max(1, limit // _ROWS_A_NODE)])

    # Tests on several inputs are not solved for, so such a model gets many random rows.
    solvable = (solver.owner[~forest.is_leaf] != NONE).all()
    spare = _RANDOM_ROWS if solvable else max(_RANDOM_ROWS, min(limit // 2, 50 * forest.n_nodes))
    matrix = _random_rows(solver, len(nodes) + spare)
    stuck = solver.steer(matrix[: len(nodes)], nodes)
    probed = np.flatnonzero(~stuck & (solver.owner[nodes] != NONE))
    room = max(2, (limit - len(nodes)) // max(1, len(probed)) - 2)
    parts = [matrix[np.append(forest.is_leaf[nodes], np.ones(spare, bool))]]
    parts += [_variations(solver, matrix[probed], nodes[probed], room), _extremes(solver, matrix[-1])]
    matrix = np.concatenate(parts)
    if any(isinstance(feature, Linear) for feature in model.features):
        # A sum of infinities is no number, and engines differ on what it is instead.
        matrix = matrix.clip(-MODERATE, MODERATE)
    rows = Rows.encoded(model.schema, matrix.astype(dtype))

    reference = Reference(model)
    reached = np.zeros(forest.n_nodes, bool)
    for values in reference.batches(rows):
        reached[reference.stops(values)] = True
    leaves = int(forest.is_leaf.sum())
    return rows, Coverage(
        rows=len(rows),
        leaves=leaves,
        leaves_reached=int((reached & forest.is_leaf).sum()),
        unreachable=int((stuck & forest.is_leaf[nodes] & ~reached[nodes]).sum()),
        splits=forest.n_nodes - leaves,
        splits_probed=len(probed),
        sampled=sampled,
    )


def _random_rows(solver: Solver, count: int) -> Floats:
    matrix = np.empty((count, solver.model.n_inputs), order="F")
    for index, column in enumerate(solver.model.inputs):
        values = solver.values(index)
        values = values[~(np.abs(values) > MODERATE)]
        matrix[:, index] = solver.rng.choice(values if values.size else [0], count)
        if column.categories is None and not (solver.owner == index).any():
            spread = solver.rng.normal(size=count) * 10.0 ** solver.rng.integers(-1, 4, count)
            matrix[:, index] = np.where(solver.rng.random(count) < 0.9, solver.grid.nearest(spread), matrix[:, index])
    return matrix


def _variations(solver: Solver, matrix: Floats, splits: Ints, room: int) -> Floats:
    """Copies of the row that reaches each split, with the tested input on each side of the test, and missing."""
    forest = solver.model.forest
    parts = [matrix[:0]]
    for index in np.unique(solver.owner[splits]).tolist():
        rows = np.flatnonzero(solver.owner[splits] == index)
        special = solver.special_values(index)
        choices = np.tile(special, (len(rows), 1)) if len(special) <= room else _some(solver, special, len(rows), room)
        if solver.model.inputs[index].categories is None:
            cuts = solver.grid.nearest(forest.cut[splits[rows]])
            choices = np.column_stack([cuts, solver.grid.beside(cuts, 1), choices])
        copies = np.repeat(matrix[rows], choices.shape[1], axis=0)
        copies[:, index] = choices.ravel()
        parts.append(copies)
    return np.concatenate(parts)


def _some(solver: Solver, values: Floats, count: int, room: int) -> Floats:
    """``room`` of the sorted values for each of ``count`` rows, always with the last two: unseen and missing."""
    return np.column_stack([solver.rng.choice(values, (count, room - 2)), np.tile(values[-2:], (count, 1))])


def _extremes(solver: Solver, row: Floats) -> Floats:
    numeric = [index for index, column in enumerate(solver.model.inputs) if column.categories is None][:_RANDOM_ROWS]
    values = solver.grid.nearest(np.array([-np.inf, np.inf, -0.0]))
    matrix = np.tile(row, (len(numeric) * len(values), 1))
    matrix[np.arange(len(matrix)), np.repeat(numeric, len(values)).astype(int)] = np.tile(values, len(numeric))
    return matrix
