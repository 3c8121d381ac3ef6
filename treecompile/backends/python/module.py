"""From a model to the text of its module."""

from typing import NamedTuple

from ... import __version__
from ...lower import lower
from ...model import Model
from ...model.headings import STEMS, labelled_headings
from ...model.predictor import row_shape
from ...model.steps import Step
from ...model.wording import defused
from ...templating import Templates
from .features import Features
from .literals import FILTERS
from .nested import Nested
from .packed import Packed, can_pack
from .table import BLOCK_ROWS

TEMPLATES = Templates("python", FILTERS)


class Result(NamedTuple):
    """How one output is made from the totals."""

    steps: tuple[Step, ...]
    # The number of scores before each step, and after the last.
    widths: list[int]
    shape: tuple[int, ...]


def module_text(model: Model, name: str) -> str:
    model = lower(model)
    features = Features(model)
    results = {
        output: Result(model.scoring.steps(output), model.scoring.step_widths(output), row_shape(model, output))
        for output in model.widths
    }
    parts = [*features.derived, *(step for result in results.values() for step in result.steps)]
    return TEMPLATES.render(
        "module.py.j2",
        name=name,
        version=__version__,
        model=model,
        forest=model.forest,
        scoring=model.scoring,
        features=features,
        form=(Packed if can_pack(model) else Nested)(model, features),
        results=results,
        block_rows=BLOCK_ROWS,
        stems=STEMS,
        headings=labelled_headings(model),
        formulas=_formulas(model),
        uses={type(part).__name__ for part in parts},
    )


def _formulas(model: Model) -> dict[str, object]:
    """The labels that a spreadsheet would run, each as the script writes it."""
    classes = model.scoring.decision.classes if model.scoring.decision else ()
    texts = [label for labels in classes for label in labels.tolist() if isinstance(label, str)]
    return {label: defused(label) for label in texts if defused(label) != label}
