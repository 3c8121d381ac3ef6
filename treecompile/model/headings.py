"""What the columns of a model's outputs are called, in a query's result or in a file."""

from collections.abc import Callable

from .model import Model
from .scoring import Output

STEMS: dict[Output, str] = {"prediction": "prediction", "proba": "proba", "raw": "raw", "leaves": "leaf"}


def labelled_headings(model: Model) -> dict[Output, list[str]]:
    """Those of the outputs whose columns have names or classes of their own."""
    headings: dict[Output, list[str]] = {}
    if model.scoring.names:
        headings["prediction"] = [f"prediction_{name}" for name in model.scoring.names]
    decision = model.scoring.decision
    if decision and decision.bounds[-1][1] == model.widths.get("proba"):
        stems = ["proba"] if len(decision.classes) == 1 else [f"proba_{at}" for at in range(len(decision.classes))]
        pairs = zip(stems, decision.classes, strict=True)
        headings["proba"] = [f"{stem}_{label}" for stem, labels in pairs for label in labels.tolist()]
    return {output: names for output, names in headings.items() if len(set(names)) == len(names)}


def headings(model: Model, are_usable: Callable[[list[str]], bool] = bool) -> dict[Output, list[str]]:
    """An output with several columns numbers them, unless it has labelled ones that ``are_usable``."""
    numbered = {
        output: [f"{STEMS[output]}_{at}" for at in range(width)] if width > 1 else [STEMS[output]]
        for output, width in model.widths.items()
    }
    return numbered | {output: names for output, names in labelled_headings(model).items() if are_usable(names)}
