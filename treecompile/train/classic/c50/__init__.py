"""Quinlan's C5.0."""

from .estimator import C50Classifier

__all__ = ["C50Classifier"]
