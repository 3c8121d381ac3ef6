"""CART with linear-combination splits."""

from .estimators import ObliqueTreeClassifier, ObliqueTreeRegressor

__all__ = ["ObliqueTreeClassifier", "ObliqueTreeRegressor"]
