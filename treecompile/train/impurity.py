"""Impurities of class weights that lie along ``axis``. A mass is an impurity times the weight that it describes."""

import numpy as np

TINY = np.finfo(np.float64).tiny


def xlog2x(x: np.ndarray) -> np.ndarray:
    """``x * log2(x)``, and 0 at 0."""
    return x * np.log2(np.maximum(x, TINY))


def entropy_mass(counts: np.ndarray, axis: int = -1) -> np.ndarray:
    """In bits."""
    return xlog2x(counts.sum(axis)) - xlog2x(counts).sum(axis)


def gini_mass(counts: np.ndarray, axis: int = -1) -> np.ndarray:
    weight = counts.sum(axis)
    return weight - np.square(counts).sum(axis) / np.maximum(weight, TINY)
