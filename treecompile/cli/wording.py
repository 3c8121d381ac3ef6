"""The phrases that the command's messages share."""

from collections.abc import Iterable

_LONGEST = 60


def counted(count: int, noun: str, plural: str | None = None) -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def quoted(text: object) -> str:
    """A user's value in a message: on one line, and short."""
    return repr(text[:_LONGEST] + "..." if isinstance(text, str) and len(text) > _LONGEST else text)


def listed(values: Iterable[object], most: int = 12) -> str:
    values = list(values)
    return ", ".join(map(quoted, values[:most])) + (f" and {len(values) - most:,} more" if len(values) > most else "")


def byte_size(count: int) -> str:
    scale, unit = (2**20, "MB") if count >= 2**20 else (2**10, "KB")
    return f"{count / scale:,.1f} {unit}" if count >= 2**10 else f"{count} B"
