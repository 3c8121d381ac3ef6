"""Loh and Shih's QUEST."""

from .estimator import QUESTClassifier

__all__ = ["QUESTClassifier"]
