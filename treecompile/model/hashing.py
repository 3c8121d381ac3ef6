"""The hash by which a source that keeps no category names knows them."""

from .errors import UnsupportedModelError


def category_hash(name: str) -> int:
    raise UnsupportedModelError("hashed categories")
