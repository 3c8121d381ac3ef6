"""The split finders. Each searches a whole level of nodes with a few NumPy calls."""

from ..data import Data
from .dense import DenseFinder
from .finder import ColumnFinder
from .sparse import SparseFinder


def stays_sparse(data: Data) -> bool:
    """Whether the data is so large and so empty that a dense copy would be a waste."""
    return data.is_sparse and data.n_rows * data.n_columns > max(2**18, 10 * data.values.nnz)


def exact_finder(data: Data, max_features: int | None, random: bool, additive: bool = True) -> ColumnFinder:
    if stays_sparse(data) and additive:
        return SparseFinder(data, max_features, random)
    return DenseFinder(data.dense(), max_features, random)
