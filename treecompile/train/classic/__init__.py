"""The classic algorithms: ID3, C4.5, C5.0, CHAID, QUEST and CART with linear-combination splits."""

from .c45 import C45Classifier
from .c50 import C50Classifier
from .chaid import CHAIDClassifier, CHAIDRegressor
from .id3 import ID3Classifier
from .oblique import ObliqueTreeClassifier, ObliqueTreeRegressor
from .quest import QUESTClassifier

__all__ = [
    "C45Classifier",
    "C50Classifier",
    "CHAIDClassifier",
    "CHAIDRegressor",
    "ID3Classifier",
    "ObliqueTreeClassifier",
    "ObliqueTreeRegressor",
    "QUESTClassifier",
]
