"""The fastest layout for a CPU: bit planes for batches, byte lanes for a few rows, and a walk for deep trees."""

from functools import partial

from ....model import Model, Predictor
from ....model.features import Linear
from .program import Standalone
from .runtime import VectorKernel, VectorPredictor

__all__ = ["Standalone", "compile_vector", "suits"]

# The kernels compute every derived feature for every row, and tabulate each category test for each category.
_TERMS_AN_INPUT = 4
_MAX_TABULATED = 2**28
# They keep a row's totals on the stack, and its inputs if features are derived from them.
_MAX_TOTALS, _MAX_DERIVED_FROM = 4096, 32_768


def suits(model: Model) -> bool:
    """Whether the kernels can run the model, and would be the fastest. They take one constant leaf from each tree."""
    forest = model.forest
    if not model.adds_constant_leaves:
        return False
    derives = model.features or any(column.categories and not column.is_text for column in model.inputs)
    if model.scoring.n_totals > _MAX_TOTALS or (derives and model.n_inputs > _MAX_DERIVED_FROM):
        return False
    terms = sum(len(feature.sources) for feature in model.features if isinstance(feature, Linear))
    named_codes = min(sum(map(len, forest.sets)), max((codes.max(initial=0) for codes in forest.sets), default=0))
    affordable = _TERMS_AN_INPUT * model.n_inputs * max(16, forest.n_trees)
    return terms <= affordable and len(forest.sets) * int(named_codes) <= _MAX_TABULATED


def compile_vector(model: Model, threads: int | None = None) -> Predictor:
    """With ``threads=None``, a large batch uses every core that the process may."""
    return VectorPredictor(model, partial(VectorKernel, threads=threads))
