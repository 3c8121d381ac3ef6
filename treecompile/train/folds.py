"""Seeded parts of the rows, each with the same share of every class."""

import numpy as np


def shuffled(y: np.ndarray, classifies: bool, rows: np.ndarray, seed: int | None) -> np.ndarray:
    """In random order within each class, class after class, so that every n-th row makes a stratified sample."""
    rows = np.random.default_rng(seed).permutation(rows)
    return rows[np.argsort(y[rows], kind="stable")] if classifies else rows


def hold_out(y: np.ndarray, classifies: bool, share: float, seed: int | None) -> tuple[np.ndarray, np.ndarray]:
    """The rows to fit, and those to score."""
    rows = shuffled(y, classifies, np.arange(len(y)), seed)
    held = np.diff(np.floor(np.arange(len(rows) + 1) * share + 1e-9)) > 0
    return np.sort(rows[~held]), np.sort(rows[held])
