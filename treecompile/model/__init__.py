"""The tree IR, its checks, its JSON form and its NumPy reference. It imports nothing else of treecompile."""

from .errors import InvalidModelError, TargetUnavailableError, UnsupportedModelError
from .forest import Forest
from .model import Model
from .nodes import NONE, Missing
from .predictor import Engine, Predictor
from .reading import read_rows
from .rows import Rows
from .schema import Input, Schema, default_names
from .scoring import Decision, Output, Scoring, Shapes
from .tree import Tree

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
