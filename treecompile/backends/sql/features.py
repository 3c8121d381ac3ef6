"""A model's inputs and derived features as expressions. Each is a double or a code, and NULL where it is missing."""

import numpy as np

from ...model import NONE, Input, Model
from ...model import features as f
from ...model.features import OPERATORS, Operator
from ...model.floats import last_true
from .plan import Role
from .spelling import LARGEST
from .writer import Writer


class Features:
    def __init__(self, model: Model, writer: Writer) -> None:
        self.model, self._writer = model, writer
        self.flags = _possible_flags(model) if writer.dialect.flag else set()
        # Each input as the table has it: exact text, or a double.
        self.cells = [self._cell(column) for column in model.inputs]
        self.values = [self._code(column, cell) for column, cell in zip(model.inputs, self.cells, strict=True)]
        uses = _uses(model)
        for feature in model.features:
            text = self._derived(feature, *(self.values[source] for source in feature.sources))
            # There may be a linear feature for each node, and in place only those on a row's path are computed.
            in_place = isinstance(feature, f.Linear) and uses[len(self.values)] == 1
            self.values.append(text if in_place else writer.define(f"feature_{len(self.values)}", text, Role.COLUMN))

    def categories(self, column: Input) -> list[str]:
        """The literals that an input's cell is compared with."""
        writer = self._writer
        if column.is_text:
            return [writer.dialect.category.format(writer.literal(name)) for name in column.categories or ()]
        return [writer.double(float(number)) for number in column.categories or ()]

    def refusals(self) -> list[str]:
        """The conditions under which the source gives no answer for a row."""
        trees, conditions = self._writer.trees, []
        for column, cell, value in zip(self.model.inputs, self.cells, self.values, strict=False):
            if not column.allows_missing and not column.ignored:
                conditions.append(trees.is_missing(cell))
            if column.categories is not None and not column.allows_unseen and not column.ignored:
                conditions.append(trees.listed(value, [len(column.categories)], True))
        return conditions

    def _cell(self, column: Input) -> str:
        writer, dialect = self._writer, self._writer.dialect
        if column.ignored:
            return writer.define("ignored", writer.double(0.0))
        form = dialect.text if column.is_text else dialect.flag if column.name in self.flags else dialect.number
        return writer.define(column.name, form.format(writer.source(column.name)), Role.INPUT)

    def _code(self, column: Input, cell: str) -> str:
        if column.categories is None or column.ignored:
            return cell
        code = self._writer.math.code(cell, self.categories(column))
        return self._writer.define(f"code_{column.name}", code, Role.COLUMN)

    def _derived(self, feature: f.Feature, x: str, *others: str) -> str:
        writer, math = self._writer, self._writer.math
        match feature:
            case f.Fill():
                return math.first_known(x, writer.double(feature.value))
            case f.Band():
                return math.band(x, feature)
            case f.Scale():
                return self._scaled(x, feature.operator, feature.operand, LARGEST)
            case f.Round32():
                return math.round32(x)
            case f.Truncate():
                return math.truncate(x, feature.size)
            case f.Linear():
                return self._linear(feature, [x, *others])
            case f.Lookup():
                values = [writer.double(value) for value in feature.values.tolist()]
                found = writer.search(x, [str(code) for code in range(len(values) - 1)], values)
                return math.unless_missing(x, writer.double(feature.missing), found)
            case f.Bucket():
                cuts = [writer.double(cut) for cut in feature.cuts.tolist()]
                return math.unless_missing(x, None, writer.search(x, cuts, [*map(str, range(feature.n_codes))]))
            case f.Cross():
                return self._cross(feature, [x, *others])
        raise AssertionError(f"lowering leaves no {type(feature).__name__}")

    def _scaled(self, x: str, operator: Operator, operand: float, limit: float) -> str:
        """Where the engine would raise an error, a result past ``limit`` is infinite and one that vanishes is 0."""
        math = self._writer.math
        if not self._writer.dialect.checks_range:
            return math.arithmetic(x, operator, operand)
        if operator == "+":
            return math.checked_sum(x, operand, _last_within(operator, abs(operand), limit))
        tiny, huge = (_last_within(operator, abs(operand), bound) for bound in (0.0, limit))
        return math.checked_product(x, operator, operand, tiny, huge)

    def _linear(self, feature: f.Linear, sources: list[str]) -> str:
        writer, math = self._writer, self._writer.math
        if writer.dialect.checks_range:
            # One guard for all the terms keeps each to a comparison. Their sum then cannot overflow.
            limit = LARGEST / (len(sources) + 2)
            terms = [math.checked_term(*pair, limit) for pair in zip(sources, feature.weights, strict=True)]
        else:
            terms = [math.arithmetic(x, "*", weight) for x, weight in zip(sources, feature.weights, strict=True)]
        # Infinities of both signs add up to NaN.
        return writer.dialect.not_nan.format(writer.chain("linear_sum", [writer.double(feature.intercept), *terms]))

    def _cross(self, feature: f.Cross, sources: list[str]) -> str:
        writer, math = self._writer, self._writer.math
        terms = [math.arithmetic(x, "*", float(stride)) for x, stride in zip(sources, feature.strides, strict=True)]
        # Each key owns the range (key - 1, key], and the gaps between them belong to none.
        bounds = np.union1d(feature.keys - 1, feature.keys)
        codes = np.where(np.isin(bounds, feature.keys), feature.keys.searchsorted(bounds), len(feature.keys))
        results = [*map(str, codes.tolist()), str(len(feature.keys))]
        return writer.search(writer.total("combination", terms), [*map(str, bounds.tolist())], results)


def _uses(model: Model) -> np.ndarray:
    """How many nodes use each feature. One that another feature reads counts as used by many."""
    forest = model.forest
    read = [source for feature in model.features for source in feature.sources] * 2
    used = np.concatenate([forest.feature, [] if forest.formula is None else forest.formula, read]).astype(np.intp)
    return np.bincount(used[used != NONE], minlength=len(model.definitions))


def _last_within(operator: Operator, operand: float, limit: float) -> float:
    """The largest x whose result is at most ``limit``."""
    return float(last_true(lambda x: OPERATORS[operator](x, operand) <= limit, 1)[0])


def _possible_flags(model: Model) -> set[str]:
    """The inputs that may have been boolean in training, since nothing sets them against a number beyond 0 to 1."""
    forest = model.forest
    beyond = (forest.set == NONE) & (abs(forest.cut - 0.5) > 0.5) & (abs(forest.cut) < 1e299)
    numeric = set(forest.feature[beyond].tolist())
    return {
        column.name
        for number, column in enumerate(model.inputs)
        if not column.is_text and (set(column.categories) <= {0, 1} if column.categories else number not in numeric)
    }
