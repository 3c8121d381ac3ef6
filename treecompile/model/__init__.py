"""The tree IR, its checks, its JSON form and its NumPy reference. It imports nothing else of treecompile."""

from .errors import InvalidModelError, TargetUnavailableError, UnsupportedModelError
from .forest import NONE, Forest, Missing, Tree
from .model import Model
from .predictor import Engine, Predictor
from .rows import Rows, read_rows
from .schema import Input, Schema, default_names
from .scoring import Decision, Output, Scoring, Shapes

__all__ = [
    "NONE",
    "Decision",
    "Engine",
    "Forest",
    "Input",
    "InvalidModelError",
    "Missing",
    "Model",
    "Output",
    "Predictor",
    "Rows",
    "Schema",
    "Scoring",
    "Shapes",
    "TargetUnavailableError",
    "Tree",
    "UnsupportedModelError",
    "default_names",
    "read_rows",
]
