"""The fastest layout for a CPU: bit planes for batches, byte lanes for a few rows, and a walk for deep trees."""

from functools import partial

from ....model import Model, Predictor
from ....model.features import Linear
from .formulas import leaf_formulas
from .program import Standalone
from .runtime import VectorKernel, VectorPredictor

__all__ = ["Standalone", "compile_vector", "suits"]

# The kernels compute every tested feature for every row, and tabulate each category test for each category.
_TERMS_AN_INPUT = 8
_MAX_TABULATED = 2**28
# They keep a row's totals on the stack.
_MAX_TOTALS = 4096


def suits(model: Model) -> bool:
    """Whether the kernels can run the model, and would be the fastest. They take one leaf from each tree."""
    forest, formulas, takes_median = model.forest, leaf_formulas(model), model.scoring.median_weights is not None
    n_totals = forest.n_trees if takes_median else model.scoring.n_totals
    if forest.has_forks or (takes_median and formulas) or n_totals > _MAX_TOTALS:
        return False
    linears = {number: len(each.sources) for number, each in enumerate(model.definitions) if isinstance(each, Linear)}
    tested_terms = sum(size for number, size in linears.items() if number not in formulas)
    padded_terms = 8 * forest.n_nodes * max((linears[number] for number in formulas), default=0)
    named_codes = min(sum(map(len, forest.sets)), max((codes.max(initial=0) for codes in forest.sets), default=0))
    affordable = _TERMS_AN_INPUT * model.n_inputs * max(16, forest.n_trees)
    return tested_terms <= affordable and max(padded_terms, len(forest.sets) * int(named_codes)) <= _MAX_TABULATED


def compile_vector(model: Model, threads: int | None = None) -> Predictor:
    """With ``threads=None``, a large batch uses every core that the process may."""
    return VectorPredictor(model, partial(VectorKernel, threads=threads))
