"""The names of the columns that hold a model's outputs."""

import re
from collections.abc import Sequence

from ...model import Model, Output

_STEMS: dict[Output, str] = {"prediction": "prediction", "proba": "proba", "raw": "raw", "leaves": "leaf"}
_LONGEST_NAME = 63


def column_names(model: Model) -> dict[Output, list[str]]:
    """An output with several columns numbers them, unless it has names or labels for them that any engine takes."""
    names = {
        output: [f"{_STEMS[output]}_{at}" for at in range(width)] if width > 1 else [_STEMS[output]]
        for output, width in model.widths.items()
    }
    decision = model.scoring.decision
    if decision and len(decision.classes) == 1 and len(decision.classes[0]) == model.widths.get("proba"):
        names["proba"] = _plain("proba", decision.classes[0].tolist()) or names["proba"]
    if model.scoring.names:
        names["prediction"] = _plain("prediction", model.scoring.names) or names["prediction"]
    return names


def _plain(stem: str, labels: Sequence[object]) -> list[str] | None:
    names = [f"{stem}_{label}" for label in labels]
    fit = all(re.fullmatch(r"[\w .:+-]*\w", name) and len(name.encode()) <= _LONGEST_NAME for name in names)
    return names if fit and len({name.lower() for name in names}) == len(names) else None


def listed(names: str | Sequence[str]) -> list[str]:
    return [names] if isinstance(names, str) else list(names)


def choose_columns(model: Model, outputs: str | Sequence[str]) -> dict[str, tuple[Output, int]]:
    """The output and the position of each column that ``outputs`` ask for, alone or by the name of its output."""
    names = column_names(model)
    places = {name: (output, at) for output, some in names.items() for at, name in enumerate(some)}
    groups: dict[str, list[str]] = {name: [name] for name in places} | {str(key): some for key, some in names.items()}
    for wanted in listed(outputs) or [""]:
        if wanted not in groups:
            raise ValueError(f"outputs must be among {', '.join(names)} or their columns, not {wanted!r}")
    return {name: places[name] for wanted in listed(outputs) for name in groups[wanted]}
