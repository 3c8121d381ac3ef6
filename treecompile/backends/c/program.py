"""Decides how each output of a model is computed, and renders the header and the source."""

import re
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Literal

import numpy as np
from numpy.typing import DTypeLike

from ...lower import lower
from ...lower.bypass import drop_settled, merge_leaves
from ...lower.fold_decision import fold_decision
from ...model import NONE, Model, Output, UnsupportedModelError
from ...model.floats import round32
from .bounds import rounded_up
from .branches import Branches
from .devices import Device, find_device
from .fixed import Fixed
from .interface import Interface
from .literals import TEMPLATES
from .row import Row, needs_floats
from .splits import Numbering, Splits, set_tables
from .tables import Table

# One tree has a table of answers. Several are added in fixed point on a chip, and else as the source adds them.
Method = Literal["answers", "fixed", "floating"]

INPUT_TYPES = ("float64", "float32", "int8", "uint8", "int16", "uint16", "int32")
# Beyond these, branches take a compiler more than a few seconds.
_MOST_NODES, _MOST_NODES_IN_A_TREE = 40_000, 10_000
# Checking an input takes three instructions, and checking at a split less than one on average.
_TESTS_A_CHECK = 5
_AVR_TABLE_BYTES = 64_000


def input_type(dtype: DTypeLike | None, device: str | None) -> np.dtype:
    allowed = INPUT_TYPES[device is not None :]
    try:
        name = allowed[0] if dtype is None else np.dtype(dtype).name
    except TypeError:
        name = str(dtype)
    if name not in allowed:
        raise ValueError(
            f"input_dtype{' on a device' * (device is not None)} must be one of {', '.join(allowed)}, not {name}"
        )
    return np.dtype(name)


@dataclass(frozen=True, eq=False)
class Program:
    model: Model
    name: str
    layout: str
    device: Device | None
    input_dtype: np.dtype
    # For measuring and testing the slow path: every row is treated as a near tie.
    always_ties: bool = False

    @classmethod
    def of(cls, model: Model, name: str, layout: str, device: str | None, input_dtype: DTypeLike | None) -> "Program":
        if layout not in ("auto", "ifelse", "table"):
            choices = "auto, ifelse or table on a device" if device else "auto, ifelse, table or vector"
            raise ValueError(f"layout must be {choices}, not {layout!r}")
        chip, dtype = None if device is None else find_device(device), input_type(input_dtype, device)
        model = drop_settled(lower(model, dtype), dtype).without_unused()
        if layout == "auto":
            most = chip.most_branches if chip else _MOST_NODES
            small = model.forest.n_nodes <= most and model.forest.sizes.max() <= _MOST_NODES_IN_A_TREE
            layout = "ifelse" if small else "table"
        program = cls(fold_decision(model) if chip else model, name, layout, chip, dtype)
        if device == "avr":
            program.require_fits_avr()
        return program

    def require_fits_avr(self) -> None:
        if self.floats_for:
            raise UnsupportedModelError(f"avr has no 64-bit double, which this model needs for {self.floats_for}")
        tables = [self.numbering.ids, *self.answers.values()]
        tables += self.splits.tables.values() if self.walks else ()
        tables += self.fixed.tables.values() if "fixed" in self.methods.values() else ()
        sizes = [table.n_bytes for table in tables]
        if max(sizes) >= 2**15 or sum(sizes) > _AVR_TABLE_BYTES:
            raise UnsupportedModelError(
                f"the model's tables take {sum(sizes):,} bytes, but avr addresses 64 KB, and 32 KB in one table"
            )

    def files(self) -> dict[str, str]:
        source = TEMPLATES.render("source.c.j2", program=self, api=self.api, row=self.row)
        # Parts that a model does not need leave blank lines behind.
        source = re.sub(r"\n{3,}", "\n\n", source).strip() + "\n"
        return {f"{self.name}.h": self.api.header(), f"{self.name}.c": source}

    @cached_property
    def api(self) -> Interface:
        bounds = {output: bound for output, (_, bound) in self._plans.items() if bound is not None}
        return Interface(self.model, self.name, self.input_dtype, self.device.name if self.device else None, bounds)

    @cached_property
    def row(self) -> Row:
        return Row(self.api, whole=bool(self.device) and not needs_floats(self.model, self.input_dtype))

    @cached_property
    def methods(self) -> dict[Output, Method]:
        return {output: method for output, (method, _) in self._plans.items()}

    @property
    def floats_for(self) -> str | None:
        """Why the code needs doubles, if it does."""
        floating = [output for output, method in self.methods.items() if method == "floating"]
        reason = needs_floats(self.model, self.input_dtype)
        if reason or not floating:
            return reason
        if self.model.scoring.median_weights is not None:
            return "its weighted median"
        steps = ", ".join(type(step).__name__ for step in self.model.scoring.steps(floating[0]))
        return f"its {floating[0]} ({steps or 'leaves of too wide a range'})"

    @cached_property
    def _plans(self) -> dict[Output, tuple[Method, float | None]]:
        """Each output's method, with a bound if its scores become float32."""
        return {output: self._plan(output) for output in self.model.widths if output != "leaves"}

    def _plan(self, output: Output) -> tuple[Method, float | None]:
        forest, scoring = self.model.forest, self.model.scoring
        decides = output == "prediction" and scoring.decision is not None
        if forest.has_forks or forest.has_formulas:
            return "floating", None
        if forest.n_trees == 1:
            if decides or not self.device:
                return "answers", None
            scores = self._leaf_results(output)
            finite = scores[np.isfinite(scores)]
            error = float(np.abs(round32(finite) - finite).max(initial=0))
            return ("answers", rounded_up(error)) if np.isfinite(error) else ("floating", None)
        if not self.device or scoring.median_weights is not None or not self.fixed.is_usable:
            return "floating", None
        if decides:
            return ("fixed" if self.fixed.decides else "floating"), None
        bound = self.fixed.bound(output)
        return ("floating" if bound is None else "fixed"), bound

    def _leaf_results(self, output: Output) -> np.ndarray:
        """An output at each leaf of a single tree."""
        model = self.model
        return model.scoring.finish(output, model.lone_totals(model.forest.value[self.numbering.leaves]))

    @cached_property
    def answers(self) -> dict[Output, Table]:
        """Outputs with equal answers share a table."""
        shared: dict[Any, Table] = {}
        tables = {}
        for output in (output for output, method in self.methods.items() if method == "answers"):
            if output != "prediction" or not self.answering_tree:
                results = self._leaf_results(output).astype(self.api.functions[output].dtype)
                table = Table.of(f"leaf_{output}", results[:, 0] if results.shape[1] == 1 else results).pooled()
                tables[output] = shared.setdefault((results.dtype, results.shape, results.tobytes()), table)
        return tables

    @cached_property
    def answering_tree(self) -> Branches | None:
        """A single tree whose leaves are the predictions themselves, for branches that return them."""
        if self.layout != "ifelse" or self.methods["prediction"] != "answers" or self.model.widths["prediction"] > 1:
            return None
        value = np.zeros((self.model.forest.n_nodes, 1))
        value[self.numbering.leaves] = self._leaf_results("prediction")
        forest = self.model.forest
        merged = merge_leaves(replace(forest, value=value))
        # Both trees read one table of sets, so the merged one keeps the other's numbers for them.
        number = {codes.tobytes(): position for position, codes in enumerate(forest.sets)}
        numbers = np.array([*(number[codes.tobytes()] for codes in merged.sets), NONE], np.int32)
        return Branches(self.row, replace(merged, set=numbers[merged.set], sets=forest.sets))

    @property
    def walks(self) -> bool:
        """Whether leaves are found through the tables. Branches in fixed point add leaves without naming them."""
        return self.layout == "table" or "fixed" in self.methods.values()

    @cached_property
    def numbering(self) -> Numbering:
        return Numbering(self.model.forest)

    @cached_property
    def fixed(self) -> Fixed:
        return Fixed(self.model, self.numbering)

    @cached_property
    def splits(self) -> Splits:
        return Splits(self.row, self.numbering)

    @cached_property
    def branches(self) -> Branches:
        return Branches(self.row, self.model.forest, self.screened)

    @cached_property
    def screened(self) -> list[int]:
        """The inputs to check for NaN ahead of the branches, where that is quicker than a check at each split."""
        forest, row = self.model.forest, self.row
        if self.layout != "ifelse" or not self.walks or not row.by_bits:
            return []
        inputs = [number for number in row.stored if self.model.inputs[number].allows_missing]
        tests_a_row = forest.n_trees * forest.depth[forest.is_leaf].mean()
        stops_early = 2 if self.fixed.majority else 1
        return inputs if tests_a_row > _TESTS_A_CHECK * stops_early * len(inputs) else []

    @cached_property
    def sets(self) -> dict[str, Table]:
        return set_tables(self.model.forest)

    @cached_property
    def outputs(self) -> Table | None:
        """The first total that each tree feeds, unless that is always the first."""
        output = self.model.forest.output
        return Table.of("first_totals", output) if output.any() else None

    @cached_property
    def leaf_values(self) -> Table:
        values = self.model.forest.value[self.numbering.leaves].astype(self.model.scoring.dtype)
        return Table.of("leaf_values", values).pooled()

    @cached_property
    def leaf_formulas(self) -> Table:
        """One more than the position of each leaf's formula among the linear features, or 0."""
        assert self.model.forest.formula is not None
        formulas = self.model.forest.formula[self.numbering.leaves].tolist()
        return Table.of("leaf_formulas", [self.row.linears.get(number, -1) + 1 for number in formulas])
