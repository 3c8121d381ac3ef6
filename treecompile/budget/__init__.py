"""The best model that fits in a given amount of flash."""

from .results import Budget, Candidate
from .search import fit_to_budget

__all__ = ["Budget", "Candidate", "fit_to_budget"]
