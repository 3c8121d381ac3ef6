"""Sizes past which a model is refused, all far above real use."""

from .errors import UnsupportedModelError

MAX_FILE_BYTES = 2**31
MAX_NODES = 50_000_000
MAX_DEPTH = 100_000
MAX_INPUTS = 1_000_000
MAX_SCORES = 100_000
MAX_CODES = 2**24
MAX_SPLIT_CATEGORIES = 200_000_000


def require_within(count: int, limit: int, what: str) -> None:
    if count > limit:
        raise UnsupportedModelError(f"the model has {count:,} {what}; the limit is {limit:,}")
