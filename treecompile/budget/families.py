"""The kinds of model that a search tries."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple


class Family(NamedTuple):
    """Models that grow with one number, from ``least`` to ``most``."""

    name: str
    estimator: str
    parameters: Callable[[int], dict[str, Any]]
    description: str
    least: int
    most: int


def _forests(leaves: int) -> Family:
    description = f"A forest of {{}} trees of up to {leaves} leaves"
    return Family(
        "Forest", "RandomForest", lambda n: {"n_estimators": n, "max_leaf_nodes": leaves}, description, 3, 100
    )


def _boosters(depth: int) -> Family:
    def parameters(n: int) -> dict[str, Any]:
        # A few rounds must take long steps to get anywhere.
        return {"n_estimators": n, "max_depth": depth, "learning_rate": min(0.6, 1.5 / math.sqrt(n * depth))}

    return Family("Boosting", "GradientBoosting", parameters, f"{{}} rounds of boosting at depth {depth}", 2, 300)


FAMILIES = (
    Family("Tree", "DecisionTree", lambda n: {"max_leaf_nodes": n}, "A tree of up to {} leaves", 2, 4096),
    *map(_forests, (8, 32, 128)),
    *map(_boosters, (1, 2, 3, 5)),
)
