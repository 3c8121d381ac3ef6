"""Users' text in messages and in spreadsheets."""

import re
from collections.abc import Iterable

# What a spreadsheet would run. A sign alone or before a number is harmless. Text that only looks escaped is escaped
# too, so that different texts stay different.
FORMULA = r"^'*\s*([=@]|[-+].)|^'*[\t\r]"
HARMLESS = r"[-+]([\d.,]+([eE][-+]?\d+)?|inf)"
_LONGEST = 60


def counted(count: int, noun: str, plural: str | None = None) -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def quoted(text: object) -> str:
    """A user's value in a message: on one line, and short."""
    return repr(text[:_LONGEST] + "..." if isinstance(text, str) and len(text) > _LONGEST else text)


def listed(values: Iterable[object], most: int = 12) -> str:
    values = list(values)
    return ", ".join(map(quoted, values[:most])) + (f" and {len(values) - most:,} more" if len(values) > most else "")


def defused(cell: object) -> object:
    """An apostrophe keeps a spreadsheet from running text as a formula."""
    runs = isinstance(cell, str) and re.search(FORMULA, cell) and not re.fullmatch(HARMLESS, cell)
    return f"'{cell}" if runs else cell
