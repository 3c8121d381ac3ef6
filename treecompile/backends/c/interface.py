"""What the generated header declares, whichever layout implements it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ...model import Model, Output
from ...model.predictor import result_dtype
from ...model.steps import Exp
from ..names import identifiers
from .literals import TEMPLATES, utf8

_SUFFIXES: dict[Output, str] = {
    "prediction": "predict",
    "proba": "predict_proba",
    "raw": "predict_raw",
    "leaves": "apply",
}
# The model's header would hide these from a build that has its folder on the include path.
_STANDARD_HEADERS = {"float", "features", "limits", "math", "stddef", "stdint", "stdio", "stdlib", "string"}


class Function(NamedTuple):
    """The function for one output. It fills ``width`` results of type ``dtype``, unless it ``returns`` its only one."""

    output: Output
    name: str
    width: int
    dtype: np.dtype
    returns: bool


class Labels(NamedTuple):
    """The classes of one label. ``dtype`` is None for text, which takes ``size`` bytes a class."""

    name: str
    values: list
    constants: list[str]
    dtype: np.dtype | None
    size: int


@dataclass(frozen=True, eq=False)
class Interface:
    """``model`` is already lowered for ``input_dtype``."""

    model: Model
    name: str
    input_dtype: np.dtype
    device: str | None = None
    # The outputs whose scores are added in fixed point, each with the most that it can differ from the source's.
    bounds: Mapping[Output, float] = field(default_factory=dict)
    # Each call takes its work space from the heap.
    allocates: bool = False

    def __post_init__(self) -> None:
        if self.name.lower() in _STANDARD_HEADERS:
            raise ValueError(f"the name {self.name!r} would hide C's own {self.name.lower()}.h; choose another")
        dtype = self.input_dtype
        for column in self.model.inputs:
            if column.is_text and dtype.kind != "f" and len(column.code_of) > np.iinfo(dtype).max:
                raise ValueError(
                    f"{dtype} cannot hold the codes of the {len(column.code_of):,} categories of {column.name!r}"
                )

    @property
    def prefix(self) -> str:
        return self.name.upper()

    @cached_property
    def functions(self) -> dict[Output, Function]:
        return {output: self._function(output, width) for output, width in self.model.widths.items()}

    def _function(self, output: Output, width: int) -> Function:
        dtype = np.dtype(np.float32) if output in self.bounds else result_dtype(self.model, output)
        return Function(output, f"{self.name}_{_SUFFIXES[output]}", width, dtype, output == "prediction" and width == 1)

    @cached_property
    def input_words(self) -> list[str]:
        return [word.upper() for word in identifiers(self.model.schema.names)]

    @cached_property
    def inputs(self) -> list[str]:
        """The constant that names each input's position."""
        return [f"{self.prefix}_INPUT_{word}" for word in self.input_words]

    @cached_property
    def text_inputs(self) -> list[int]:
        return [index for index, column in enumerate(self.model.inputs) if column.is_text]

    @cached_property
    def codes(self) -> dict[int, list[str]]:
        """For each text input, the constants that name its codes. The last is for any unseen category."""
        columns = {index: self.model.inputs[index] for index in self.text_inputs}
        names = {
            index: [
                f"{self.input_words[index]}_{word}" for word in identifiers(column.categories or (), ["unseen"], "")
            ]
            for index, column in columns.items()
        }
        every = [word for index, words in names.items() for word in (*words, f"{self.input_words[index]}_unseen")]
        distinct = (f"{self.prefix}_CODE_{word.upper()}" for word in identifiers(every))
        return {index: [next(distinct) for _ in range(len(words) + 1)] for index, words in names.items()}

    @cached_property
    def labels(self) -> list[Labels]:
        classes = self.model.scoring.decision.classes if self.model.scoring.decision else ()
        suffixes = [""] if len(classes) == 1 else [f"_{position}" for position in range(len(classes))]
        return [self._labels(values.tolist(), suffix) for values, suffix in zip(classes, suffixes, strict=True)]

    def _labels(self, values: list, suffix: str) -> Labels:
        dtype: np.dtype | None = None
        if all(isinstance(value, int) for value in values):
            limits = [np.iinfo(name) for name in ("int32", "int64", "uint64")]
            dtype = next((kind.dtype for kind in limits if kind.min <= min(values) and max(values) <= kind.max), None)
        elif all(isinstance(value, float) for value in values):
            dtype = np.dtype(np.float64)
        words = identifiers(values, fallback="") if dtype is None else []
        constants = [f"{self.prefix}_CLASS{suffix}_{word.upper()}" for word in words]
        size = max(len(utf8(value)) for value in values) + 1
        return Labels(f"{self.name}_classes{suffix}", values, constants, dtype, size)

    def is_relative(self, output: Output) -> bool:
        """Whether the output's bound grows with results above 1."""
        return any(isinstance(step, Exp) for step in self.model.scoring.steps(output)[-1:])

    def header(self) -> str:
        return TEMPLATES.render("header.h.j2", api=self)
