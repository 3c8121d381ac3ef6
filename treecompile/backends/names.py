"""Identifiers made from users' text."""

import re
import unicodedata
from collections.abc import Collection, Iterable

_LONGEST = 40


def identifiers(names: Iterable[object], reserved: Collection[str] = (), fallback: str = "x") -> list[str]:
    """An ASCII identifier for each name, distinct from the others and from ``reserved`` in any letter case.

    A name with no Latin letters or digits becomes ``fallback`` and its position.
    """
    taken = {word.lower() for word in reserved}
    repeats: dict[str, int] = {}
    result = []
    for position, name in enumerate(names):
        plain = unicodedata.normalize("NFKD", str(name)).encode("ascii", "ignore").decode()
        stem = "_".join(re.findall("[A-Za-z0-9]+", plain))[:_LONGEST].rstrip("_") or str(position)
        stem = word = fallback + stem if stem[0].isdigit() else stem
        while word.lower() in taken:
            repeats[stem.lower()] = repeats.get(stem.lower(), 1) + 1
            word = f"{stem}_{repeats[stem.lower()]}"
        taken.add(word.lower())
        result.append(word)
    return result


def check_name(name: str) -> str:
    """A model's name becomes file names and prefixes, so it must be an identifier already."""
    if not isinstance(name, str) or not re.fullmatch("[A-Za-z][A-Za-z0-9_]*", name):
        raise ValueError(f"name must be a letter followed by letters, digits or underscores, not {name!r}")
    return name
