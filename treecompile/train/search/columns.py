"""Reads the entries of a level from a matrix of shape (columns, rows). The mode "wrap" skips a check of bounds."""

import numpy as np

from ..runs import Runs


def gathered(matrix: np.ndarray, rows: np.ndarray, runs: Runs, column: np.ndarray) -> np.ndarray:
    """Each entry's value in the column that is given for its run, with any lanes of ``column`` kept."""
    if column.ndim == 1 and len(rows) > 2000 * len(runs):
        pieces = zip(column.tolist(), runs.starts.tolist(), runs.stops.tolist(), strict=True)
        return np.concatenate([matrix[number].take(rows[start:stop], mode="wrap") for number, start, stop in pieces])
    places = runs.spread(column * matrix.shape[1])
    places += rows
    return matrix.take(places, mode="wrap")


def lanes(matrix: np.ndarray, rows: np.ndarray, column: np.ndarray) -> np.ndarray:
    """`gathered`, where a lane has the same column for all runs. A lane for every column has them in order."""
    if len(column) == len(matrix):
        return matrix.take(rows, axis=1, mode="wrap")
    return np.array([matrix[number].take(rows, mode="wrap") for number in column[:, 0].tolist()])
