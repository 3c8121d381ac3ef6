"""Seeded tables with every kind of column."""

import numpy as np
import pandas as pd

SIZES = pd.CategoricalDtype(["small", "medium", "large", "huge"], ordered=True)


def mixed(n_rows, seed=0, gaps=0.08):
    """A table of numbers, text, categories and gaps, and a noisy score that depends on most of it."""
    random = np.random.default_rng(seed)
    width, height = random.normal(size=(2, n_rows)).round(2)
    colour, shop, size = (random.integers(count, size=n_rows) for count in (5, 3, 4))
    score = width + height + 1.5 * np.cos(2 * colour) + (shop == 1) + size / 2 + random.normal(size=n_rows) / 2
    X = pd.DataFrame(
        {
            "width": width,
            "height": height,
            "colour": np.array(["red", "it's", "青", "a,b", "green"])[colour],
            "shop": pd.Categorical.from_codes(shop, ["west", "east", "north", "closed"]),
            "size": pd.Categorical.from_codes(size, dtype=SIZES),
        }
    )
    return X.mask(random.random(X.shape) < gaps), score


def grades(score):
    return np.array(["low", "middle", "top"])[np.digitize(score, [0.5, 2])]


def repeated(cells):
    """X and y from ``{(value, ..., label): count}``."""
    frame = pd.DataFrame([row for row, count in cells.items() for _ in range(count)])
    return frame.iloc[:, :-1].add_prefix("c"), frame.iloc[:, -1]
