"""Pipeline, and the transformers that only route columns."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from sklearn.feature_selection import SelectorMixin
from sklearn.pipeline import Pipeline
from sklearn.utils import get_tags
from sklearn.utils._set_output import _get_output_config
from sklearn.utils.validation import check_is_fitted

from ...model import Model, UnsupportedModelError
from ...model.features import Band
from ..building import require_known
from ..libraries import convert, library_class
from ..naming import Categories
from . import encoders, numeric
from .columns import Block, Column, Wiring
from .grafting import Graft
from .trees import schema_of


def convert_pipeline(source: Any, categories: Categories) -> Model:
    *steps, last = [step for _, step in source.steps if not _passes(step)]
    while type(last) is Pipeline:
        *steps, last = steps + [step for _, step in last.steps if not _passes(step)]
    model = convert(last, _renamed(categories, source) if steps else categories)
    if not steps:
        return model
    # On a sparse matrix, scalers multiply where they would divide, and other steps change which entries are stored.
    only_selects = all(_step_name(step) == "SelectorMixin" for step in steps)
    wiring = Wiring(replace(schema_of(steps[0]), absent=model.schema.absent if only_selects else None))
    block = _chained(steps, wiring.inputs(), wiring)
    columns = [_as_seen_by(last, model, column, wiring) for column in block.columns] if block.sparse else block.columns
    forest = Graft(model, columns, wiring).forest()
    origin = f"scikit-learn Pipeline with {model.origin}"
    return Model(wiring.settled(), forest, model.scoring, wiring.features.all(), model.shapes, origin)


def _renamed(categories: Categories, source: Any) -> Categories:
    """The user's categories by the names that the last step has for columns that are passed through."""
    names: dict[str | int, str] = dict(enumerate(getattr(source, "feature_names_in_", ())))
    named = {names.get(key, key): listed for key, listed in categories.items()}
    return {
        column: named[own]
        for column in getattr(source[-1], "feature_names_in_", ())
        if (own := column if column in named else column.partition("__")[2]) in named
    }


def _as_seen_by(estimator: Any, model: Model, column: Column, wiring: Wiring) -> Column:
    """A column of a sparse matrix, which stores no zeros."""
    if type(estimator).__module__.startswith(("sklearn.tree", "sklearn.ensemble._forest")):
        return column.read(allows_missing=False)
    if model.schema.absent is None:
        raise UnsupportedModelError("sparse output is not supported ahead of a wrapper that holds a Pipeline")
    if model.schema.absent == "zero":
        return column
    column.read(as_number=True)
    return Column(
        lambda: wiring.features.add(Band(column.build(), 0.0, 0.0, np.nan)), column.precision, column.missing_with
    )


def _passes(step: Any) -> bool:
    return step is None or step == "passthrough"


def _chained(steps: Sequence[Any], block: Block, wiring: Wiring) -> Block:
    for step in steps:
        if not _passes(step):
            name = _step_name(step)
            require_known([name], _STEPS, "the pipeline step")
            check_is_fitted(step)
            block = _STEPS[name](step, block, wiring)
    return block


def _step_name(step: Any) -> str:
    name = library_class(step).__name__
    return "SelectorMixin" if isinstance(step, SelectorMixin) else name


def _joined(source: Any, parts: Sequence[Block], sparse: bool) -> Block:
    if source.transformer_weights:
        raise UnsupportedModelError(f"{type(source).__name__}'s transformer_weights are not supported")
    return _output_of(source, Block([column for part in parts for column in part.columns], sparse))


def _output_of(step: Any, block: Block) -> Block:
    """A table keeps the type of each column, and an array has one for all."""
    return block.as_array() if _get_output_config("transform", step)["dense"] == "default" else block


def _by_column(source: Any, block: Block, wiring: Wiring) -> Block:
    parts = []
    for name, step, _ in source.transformers_:
        columns = [block.columns[position] for position in source._transformer_to_input_indices[name]]
        if step != "drop" and columns:
            parts.append(_chained([step], replace(block, columns=columns), wiring))
    return _joined(source, parts, source.sparse_output_)


def _union(source: Any, block: Block, wiring: Wiring) -> Block:
    parts = [_chained([step], block, wiring) for _, step in source.transformer_list if step != "drop"]
    return _joined(source, parts, any(part.sparse for part in parts))


def _selected(selector: Any, block: Block, wiring: Wiring) -> Block:
    read = partial(Column.read, allows_missing=get_tags(selector).input_tags.allow_nan)
    columns = [*map(read, _output_of(selector, block).columns)]
    return replace(block, columns=[columns[position] for position in selector.get_support(indices=True)])


def _identity(step: Any, block: Block, wiring: Wiring) -> Block:
    if step.func is not None:
        name = getattr(step.func, "__name__", step.func)
        raise UnsupportedModelError(f"the pipeline step FunctionTransformer({name}) is not supported")
    return Block([column.read(allows_missing=not step.validate) for column in block.columns], block.sparse)


_STEPS: dict[str, Callable[[Any, Block, Wiring], Block]] = {
    "Pipeline": lambda source, block, wiring: _chained([step for _, step in source.steps], block, wiring),
    "FrozenEstimator": lambda source, block, wiring: _chained([source.estimator], block, wiring),
    "ColumnTransformer": _by_column,
    "FeatureUnion": _union,
    "FunctionTransformer": _identity,
    "SelectorMixin": _selected,
    "StandardScaler": numeric.standard,
    "RobustScaler": numeric.robust,
    "MinMaxScaler": numeric.min_max,
    "MaxAbsScaler": numeric.max_abs,
    "SimpleImputer": numeric.imputed,
    "PCA": numeric.projected,
    "OneHotEncoder": encoders.one_hot,
    "OrdinalEncoder": encoders.numbered,
    "TargetEncoder": encoders.numbered,
}
