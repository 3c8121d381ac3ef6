"""A model as tables for the kernels, and the C around them."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ....lower import lower
from ....model import NONE, Input, Model, Output
from ....model.nodes import Ints
from ....model.reference import with_sources
from ..interface import Interface
from ..literals import TEMPLATES
from ..row import Row
from .columns import add_columns
from .crowns import add_leaves, find_crowns
from .ladders import add_ladders
from .lanes import add_lanes
from .planes import add_planes
from .tables import Tables
from .walk import add_walk

# The C code numbers these in this order.
ELEMENT_TYPES = ("float32", "float64", "int8", "uint8", "int16", "uint16", "int32", "int64")
OUTPUTS: tuple[Output, ...] = ("prediction", "proba", "raw", "leaves")


@dataclass(frozen=True, eq=False)
class _DerivedRow(Row):
    """Computes only the ``wanted`` features, since the kernels read all others where they lie."""

    wanted: tuple[int, ...] = ()

    @cached_property
    def stored(self) -> list[int]:
        return np.flatnonzero(with_sources(self.api.model, np.array(self.wanted, int))).tolist()

    @cached_property
    def deferred(self) -> set[int]:
        return set()

    @cached_property
    def refusing(self) -> dict[int, tuple[bool, bool]]:
        return {}


class Program:
    def __init__(self, model: Model) -> None:
        # Cuts stay float64, so that one set of tables serves every input type.
        self.model = model = lower(model)
        forest, dtype = model.forest, np.dtype(model.scoring.dtype)
        self.tables = tables = Tables()
        columns, crowns = add_columns(tables, model), find_crowns(forest)
        leaf_number = add_leaves(tables, forest, crowns, dtype.type)
        ladders = add_ladders(tables, forest, columns, crowns)
        add_planes(tables, forest, columns, crowns, ladders)
        add_lanes(tables, forest, columns, crowns, ladders)
        add_walk(tables, forest, columns, crowns, leaf_number)
        tables.define(N_INPUTS=model.n_inputs, N_TOTALS=model.scoring.n_totals, TOTAL_BYTES=dtype.itemsize)
        self._derived = self._add_derived(columns.features)

    @property
    def row_cycles(self) -> int:
        """A rough cost of one row in a large batch."""
        count = self.tables.constants
        trees = count["N_SPLITS"] / 200 + count["N_TREES"] * count["WIDTH"] / 4 + 5 * count["DEEP_STEPS"]
        return int(10 + trees + 2 * count["N_NUMERIC"] + 10 * (count["N_DERIVED"] + count["N_TOTALS"]))

    def library_source(self) -> str:
        """C that takes the tables at run time."""
        return self.render("vector/library.c.j2", Interface(self.model, "model", np.dtype(np.float64)))

    def render(self, template: str, api: Interface) -> str:
        row = _DerivedRow(replace(api, input_dtype=np.dtype(np.float64)), wanted=self._derived)
        return TEMPLATES.render(
            template,
            api=api,
            row=row,
            arrays=self.tables.arrays,
            constants=self.tables.constants,
            element_types=ELEMENT_TYPES,
            outputs=OUTPUTS,
        )

    def _add_derived(self, read: Ints) -> tuple[int, ...]:
        """The features that are computed row by row, ahead of the kernels."""
        model = self.model
        derived = tuple(number for number in np.unique(read).tolist() if not _read_as_given(model, number))
        slot = np.full(len(model.definitions), NONE)
        slot[list(derived)] = np.arange(len(derived))
        sources = np.flatnonzero(with_sources(model, np.array(derived, int))[: model.n_inputs])
        self.tables.add("derived_slot", np.int32, slot if derived else [])
        self.tables.define(N_DERIVED=len(derived), N_DERIVED_FROM=len(sources))
        return derived


class Standalone:
    """The kernels and their tables as a header and a source file, for rows of one type."""

    def __init__(self, model: Model, name: str, input_dtype: np.dtype) -> None:
        self._program = Program(lower(model, input_dtype))
        self.api = Interface(self._program.model, name, input_dtype, allocates=True)

    def files(self) -> dict[str, str]:
        api = self.api
        return {f"{api.name}.h": api.header(), f"{api.name}.c": self._program.render("vector/standalone.c.j2", api)}


def _read_as_given(model: Model, feature: int) -> bool:
    definition = model.definitions[feature]
    return isinstance(definition, Input) and (definition.categories is None or definition.is_text)
