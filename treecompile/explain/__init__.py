"""Rules, paths, contributions, pictures and the report, for anything that `load` takes."""

from .credit import Contributions, contributions
from .importances import feature_importances
from .leaf_rules import Rule, Rules, rules
from .picture import TreePicture, plot_tree
from .reason_codes import contributions_model
from .summary import describe
from .why import Explanation, explain_row

__all__ = [
    "Contributions",
    "Explanation",
    "Rule",
    "Rules",
    "TreePicture",
    "contributions",
    "contributions_model",
    "describe",
    "explain_row",
    "feature_importances",
    "plot_tree",
    "rules",
]
