"""Trees, forests and boosting, trained in NumPy."""

from .boosting import GradientBoostingClassifier, GradientBoostingRegressor
from .forests import ExtraTreesClassifier, ExtraTreesRegressor, RandomForestClassifier, RandomForestRegressor
from .measures import entropy, gain_ratio, gini, information_gain, variance_reduction
from .survey import ColumnSplit, best_splits
from .trees import DecisionTreeClassifier, DecisionTreeRegressor

__all__ = [
    "ColumnSplit",
    "DecisionTreeClassifier",
    "DecisionTreeRegressor",
    "ExtraTreesClassifier",
    "ExtraTreesRegressor",
    "GradientBoostingClassifier",
    "GradientBoostingRegressor",
    "RandomForestClassifier",
    "RandomForestRegressor",
    "best_splits",
    "entropy",
    "gain_ratio",
    "gini",
    "information_gain",
    "variance_reduction",
]
