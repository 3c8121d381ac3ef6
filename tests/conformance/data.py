"""Small seeded data for the models of the conformance suite."""

import numpy as np
import pandas as pd
import pytest

TOWNS = ["tram", "bus", "o'bike", 'a "ferry"', "car", "on foot", "*/ {{ x }}\\"]


def numbers(*, gaps=False, rows=240):
    """Four columns with two decimals, and a noisy target. A gap in the first column means a large target."""
    rng = np.random.default_rng(0)
    X = rng.normal(size=(rows, 4)).round(2)
    y = X[:, 0] + X[:, 1] * X[:, 2] + np.abs(X[:, 3]) + rng.normal(0, 0.3, rows)
    if gaps:
        X[rng.random(X.shape) < [0.25, 0.1, 0, 0]] = np.nan
        y += 6 * np.isnan(X[:, 0])
    return X, y


def codes():
    """The last column holds category codes, some of them past one word of a bit set."""
    X, y = numbers(gaps=True, rows=400)
    X[:, 3] = np.random.default_rng(1).choice([0, 1, 2, 5, 33, 70, np.nan], len(y))
    return X, y + 8 * np.isin(X[:, 3], [0, 5, 70])


def table(*, gaps=True, dtype="category", rows=400):
    """Two numeric columns, two of text and one of integer categories, none in sorted order."""
    rng = np.random.default_rng(2)
    X, y = numbers(gaps=gaps, rows=rows)
    mode, size, zone = rng.integers(-gaps, len(TOWNS), rows), rng.integers(0, 2, rows), rng.integers(0, 4, rows)
    frame = pd.DataFrame(
        {
            "km": X[:, 0] * 37 + 100,
            "mode": pd.Categorical.from_codes(mode, TOWNS),
            "unit price": X[:, 1],
            "size": pd.Categorical.from_codes(size, ["small", "large"]),
            "zone": pd.Categorical.from_codes(zone, [40, -7, 3, 1000]),
        }
    )
    if dtype != "category":
        frame = frame.astype({"mode": dtype, "size": dtype, "zone": np.int64})
    return frame, y + 5 * np.isin(mode, [-1, 0, 3]) + 3 * size + 4 * ((zone % 2 == 0) ^ (mode % 2 == 0))


def binary(y):
    return (y > np.median(y)).astype(int)


def thirds(y):
    """Three classes of unequal size."""
    return np.digitize(y, np.quantile(y, [0.5, 0.8]))


def words(y):
    return np.array(["low", "mid", "high"])[thirds(y)]


def positive(y):
    return np.exp(y / 6)


def share(y):
    return 1 / (1 + np.exp(1 - y))


def pair(y):
    return np.stack([y, np.cos(y)], axis=1)


def flags(y):
    return np.stack([binary(y), binary(np.cos(y)), binary(-y * y)], axis=1)


def fitted(estimator, target=np.asarray, data=numbers, **options):
    """A function that fits a copy of the estimator, and returns it with its training rows."""

    def fit():
        X, y = data()
        return estimator().fit(X, target(y), **options), X

    return fit


def since(library, version, estimator):
    """The estimator, or a skipped test with an older library."""
    return lambda: pytest.importorskip(library, version) and estimator()


def with_gaps():
    return numbers(gaps=True)
