"""The names of the columns that hold a model's outputs."""

import re
from collections.abc import Sequence

from ...model import Model, Output
from ...model.headings import headings

_LONGEST_NAME = 63


def column_names(model: Model) -> dict[Output, list[str]]:
    return headings(model, _every_engine_takes)


def _every_engine_takes(names: list[str]) -> bool:
    fit = all(re.fullmatch(r"[\w .:+-]*\w", name) and len(name.encode()) <= _LONGEST_NAME for name in names)
    return fit and len({name.lower() for name in names}) == len(names)


def as_list(names: str | Sequence[str]) -> list[str]:
    return [names] if isinstance(names, str) else list(names)


def choose_columns(model: Model, outputs: str | Sequence[str]) -> dict[str, tuple[Output, int]]:
    """The output and the position of each column that ``outputs`` ask for, alone or by the name of its output."""
    names = column_names(model)
    places = {name: (output, at) for output, some in names.items() for at, name in enumerate(some)}
    groups: dict[str, list[str]] = {name: [name] for name in places} | {str(key): some for key, some in names.items()}
    for wanted in as_list(outputs) or [""]:
        if wanted not in groups:
            raise ValueError(f"outputs must be among {', '.join(names)} or their columns, not {wanted!r}")
    return {name: places[name] for wanted in as_list(outputs) for name in groups[wanted]}
