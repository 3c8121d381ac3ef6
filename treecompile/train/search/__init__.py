"""The split finders. Each searches a whole level of nodes with a few NumPy calls."""

from ..data import Data
from .bins import pool_rare_categories
from .dense import DenseFinder
from .finder import ColumnFinder
from .histograms import HistogramFinder
from .sparse import SparseFinder


def _stays_sparse(data: Data) -> bool:
    """Whether the data is so large and so empty that a dense copy would be a waste."""
    return data.is_sparse and data.n_rows * data.n_columns > max(2**18, 10 * data.values.nnz)


def exact_finder(data: Data, max_features: int | None, random: bool, additive: bool = True) -> ColumnFinder:
    if _stays_sparse(data) and additive:
        return SparseFinder(data, max_features, random)
    return DenseFinder(data.dense(), max_features, random)


def binned_finder(data: Data, max_features: int | None, max_bins: int) -> ColumnFinder:
    """For boosting. Very sparse data is searched exactly, which costs less than its histograms would."""
    if _stays_sparse(data):
        return SparseFinder(data, max_features)
    return HistogramFinder(pool_rare_categories(data.dense(), max_bins), max_features, max_bins)
