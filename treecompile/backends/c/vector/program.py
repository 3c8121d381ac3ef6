"""A model as tables for the kernels, and the C around them."""

from dataclasses import replace

import numpy as np

from ....lower import lower
from ....model import Model, Output
from ..interface import Interface
from ..literals import TEMPLATES
from ..row import Row
from .columns import add_columns
from .crowns import add_leaves, find_crowns
from .derived import add_derived
from .formulas import add_formulas, leaf_formulas
from .ladders import add_ladders
from .lanes import add_lanes
from .medians import add_median
from .planes import add_planes
from .tables import Tables
from .walk import add_walk

# The C code numbers these in this order.
ELEMENT_TYPES = ("float32", "float64", "int8", "uint8", "int16", "uint16", "int32", "int64")
OUTPUTS: tuple[Output, ...] = ("prediction", "proba", "raw", "leaves")


class Program:
    def __init__(self, model: Model) -> None:
        # Cuts stay float64, so that one set of tables serves every input type.
        self.model = model = lower(model)
        forest, dtype = model.forest, np.dtype(model.scoring.dtype)
        self._start = model.scoring.start
        if model.scoring.median_weights is not None:
            # Each tree gets a total of its own, and their median is taken last.
            forest, self._start = (
                replace(forest, output=np.arange(forest.n_trees, dtype=np.int32)),
                (0.0,) * forest.n_trees,
            )
        self.tables = tables = Tables()
        columns, crowns = add_columns(tables, model), find_crowns(forest)
        leaves = add_leaves(tables, forest, crowns, dtype.type)
        ladders = add_ladders(tables, forest, columns, crowns)
        add_planes(tables, forest, columns, crowns, ladders)
        add_lanes(tables, forest, columns, crowns, ladders)
        add_walk(tables, forest, columns, crowns, leaves)
        tables.define(N_INPUTS=model.n_inputs, N_TOTALS=len(self._start), TOTAL_BYTES=dtype.itemsize)
        terms = [source for formula in leaf_formulas(model).values() for source in formula.sources]
        self._derived = add_derived(tables, model, columns.features, np.unique(terms).astype(np.int64))
        add_formulas(tables, model, leaves, self._derived.column)
        add_median(tables, model)

    @property
    def row_cycles(self) -> int:
        """A rough cost of one row in a large batch."""
        count = self.tables.constants
        trees = count["N_SPLITS"] / 200 + count["N_TREES"] * count["WIDTH"] / 4 + 5 * count["DEEP_STEPS"]
        columns = count["N_NUMERIC"] + 2 * count["N_CODED"] + count["N_OPERATIONS"] + count.get("N_TERMS", 0)
        return int(10 + trees + 2 * columns + 10 * count["N_TOTALS"])

    def library_source(self) -> str:
        """C that takes the tables at run time."""
        return self.render("vector/library.c.j2", Interface(self.model, "model", np.dtype(np.float64)))

    def render(self, template: str, api: Interface) -> str:
        return TEMPLATES.render(
            template,
            api=api,
            row=Row(api),
            start=self._start,
            operations=self._derived.kinds,
            arrays=self.tables.arrays,
            constants=self.tables.constants,
            element_types=ELEMENT_TYPES,
            outputs=OUTPUTS,
        )


class Standalone:
    """The kernels and their tables as a header and a source file, for rows of one type."""

    def __init__(self, model: Model, name: str, input_dtype: np.dtype) -> None:
        self._program = Program(lower(model, input_dtype))
        self.api = Interface(self._program.model, name, input_dtype, allocates=True)

    def files(self) -> dict[str, str]:
        api = self.api
        return {f"{api.name}.h": api.header(), f"{api.name}.c": self._program.render("vector/standalone.c.j2", api)}
