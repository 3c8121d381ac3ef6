"""From a model to the text of its module."""

from typing import NamedTuple

from ... import __version__
from ...lower import lower
from ...model import Model
from ...model.predictor import row_shape
from ...model.steps import Step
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
        uses={type(part).__name__ for part in parts},
    )
