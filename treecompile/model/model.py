"""The tree IR that every source becomes and every target starts from."""

from collections.abc import Sequence
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from itertools import compress
from pathlib import Path
from typing import Any

import numpy as np

from .checks import check_model
from .features import ByType, Feature
from .forest import Forest
from .nodes import NONE, Flags
from .predictor import Predictor, Predicts
from .reference import Reference, used_features, with_sources
from .schema import Input, Schema
from .scoring import Output, Scoring, Shapes


@dataclass(frozen=True, eq=False, repr=False)
class Model(Predicts):
    """A checked, immutable tree model. Its prediction methods are the NumPy reference for all generated code."""

    schema: Schema
    forest: Forest
    scoring: Scoring
    # Numbered after the inputs.
    features: tuple[Feature, ...] = ()
    shapes: Shapes = field(default_factory=Shapes)
    # What made the model, for people to read. Nothing depends on it.
    origin: str = ""

    def __post_init__(self) -> None:
        check_model(self)

    def __repr__(self) -> str:
        counts = f"inputs={self.n_inputs:,}, trees={self.forest.n_trees:,}, nodes={self.forest.n_nodes:,}"
        return f"<Model of {self.origin or 'unknown origin'}: {counts}>"

    def __reduce__(self) -> tuple[Any, ...]:
        # Leaves out what is cached.
        return Model, tuple(getattr(self, field.name) for field in fields(self))

    @property
    def inputs(self) -> tuple[Input, ...]:
        return self.schema.inputs

    @property
    def n_inputs(self) -> int:
        return len(self.inputs)

    @property
    def classes_(self) -> Any:
        """The labels in the order of `predict_proba`, or a list of those for a model with several outputs."""
        if (decision := self.scoring.decision) is None:
            raise AttributeError("this model has no classes")
        return decision.classes[0] if len(decision.classes) == 1 else list(decision.classes)

    @cached_property
    def definitions(self) -> tuple[Input | Feature, ...]:
        """The inputs, then the derived features: what a node's ``feature`` indexes."""
        return (*self.inputs, *self.features)

    @cached_property
    def widths(self) -> dict[Output, int]:
        """The outputs that the model has, each with its number of columns. A label takes one."""
        scoring = self.scoring
        outputs: list[Output] = ["prediction", "raw"] if scoring.proba is None else ["prediction", "proba", "raw"]
        widths = {output: scoring.step_widths(output)[-1] for output in outputs}
        if scoring.decision is not None:
            widths["prediction"] = len(scoring.decision.classes)
        return {**widths, "leaves": self.forest.n_trees}

    @cached_property
    def by_type(self) -> list[ByType]:
        """The features that depend on the types of the inputs."""
        return [feature for feature in self.features if isinstance(feature, ByType)]

    @cached_property
    def allows_missing(self) -> Flags:
        """For each feature, whether a row that the source accepts can lack it. A last entry is for a leaf's -1."""
        return np.array([*(column.allows_missing for column in self.inputs), *[True] * len(self.features), False])

    @property
    def is_mean(self) -> bool:
        """Whether the score is the plain mean of several trees, as in a random forest."""
        return self.forest.n_trees > 1 and self.scoring.raw == Scoring.mean(self.forest.n_trees, 1).raw

    def lone_totals(self, values: np.ndarray) -> np.ndarray:
        """For a model of one tree, the totals of rows that get these values from it."""
        totals = np.tile(np.array(self.scoring.start, self.scoring.dtype), (len(values), 1))
        with np.errstate(over="ignore"):
            totals[:, self.forest.output[0] :][:, : self.forest.width] += values
        return totals

    def n_codes(self, feature: int) -> int | None:
        """How many codes a feature has, with the one for an unseen category. None for a numeric feature."""
        definition = self.definitions[feature]
        if isinstance(definition, Input):
            return None if definition.categories is None else len(definition.categories) + 1
        return getattr(definition, "n_codes", None)

    def for_types(self, dtypes: Sequence[np.dtype]) -> "Model":
        """The model for inputs of these types, without `ByType` features."""
        if not self.by_type:
            return self
        number = list(range(self.n_inputs))
        kept: list[Feature] = []
        for feature in self.features:
            if isinstance(feature, ByType):
                number.append(number[feature.choose(dtypes)])
            else:
                number.append(self.n_inputs + len(kept))
                kept.append(feature)
        return self.renumbered(kept, number)

    def without_unused(self) -> "Model":
        """The model without the derived features that nothing reads."""
        if not self.features:
            return self
        kept = with_sources(self, used_features(self))
        kept[: self.n_inputs] = True
        return self.renumbered(list(compress(self.features, kept[self.n_inputs :])), (kept.cumsum() - 1).tolist())

    def renumbered(self, features: Sequence[Feature], number: Sequence[int], **changes: Any) -> "Model":
        """The model with only ``features``, where what was feature ``i`` is now feature ``number[i]``."""
        table = np.array([*number, NONE], np.int32)
        formula = None if self.forest.formula is None else table[self.forest.formula]
        return replace(
            self,
            features=tuple(feature.reading([number[source] for source in feature.sources]) for feature in features),
            forest=replace(self.forest, feature=table[self.forest.feature], formula=formula),
            **changes,
        )

    def renamed(self, names: Sequence[str]) -> "Model":
        """The same model with other input names."""
        if len(names) != self.n_inputs:
            raise ValueError(f"the model has {self.n_inputs} inputs, but {len(names)} names were given")
        inputs = tuple(replace(column, name=str(name)) for column, name in zip(self.inputs, names, strict=True))
        return replace(self, schema=replace(self.schema, inputs=inputs, named=True))

    def save(self, path: str | Path) -> None:
        """Writes the model as JSON, which ``treecompile.load`` reads back whole."""
        from .storage import save_model

        save_model(self, Path(path))

    @cached_property
    def _reference(self) -> Predictor:
        return Predictor(self, Reference)

    def answer(self, output: Output, X: Any) -> Any:
        return self._reference.answer(output, X)
