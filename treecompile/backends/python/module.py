"""From a model to the text of its module."""

from typing import NamedTuple

from ... import __version__
from ...lower import lower
from ...model import Model, Output
from ...model.predictor import row_shape
from ...model.steps import Step, width_after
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
    results = {output: _result(model, output) for output in model.widths}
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


def _result(model: Model, output: Output) -> Result:
    steps = model.scoring.steps(output)
    widths = [width_after(steps[:count], model.scoring.n_totals) for count in range(len(steps) + 1)]
    return Result(steps, widths, row_shape(model, output))
