"""Rules, paths, contributions, pictures and the report, for anything that `load` takes."""

from .credit import Contributions, contributions
from .curves import plot_pruning, plot_validation
from .importances import feature_importances
from .leaf_rules import Rule, Rules, rules
from .picture import TreePicture, plot_tree
from .plots import plot_importances, plot_regions, plot_steps
from .reason_codes import contributions_model
from .report import HtmlReport, html_report
from .summary import describe
from .why import Explanation, explain_row

__all__ = [
    "Contributions",
    "Explanation",
    "HtmlReport",
    "Rule",
    "Rules",
    "TreePicture",
    "contributions",
    "contributions_model",
    "describe",
    "explain_row",
    "feature_importances",
    "html_report",
    "plot_importances",
    "plot_pruning",
    "plot_regions",
    "plot_steps",
    "plot_tree",
    "plot_validation",
    "rules",
]
