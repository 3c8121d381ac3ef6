"""A model's outputs as expressions."""

from collections.abc import Collection
from functools import cached_property

from ...lower import lower
from ...model import Model, Output
from .dialects import Dialect
from .features import Features
from .steps import Steps
from .totals import Totals
from .writer import Writer

# A model with more nodes is written a tree to a line, since nobody reads it and engines limit a query's size.
_MOST_SPACIOUS_NODES = 1000


class Outputs:
    """The expressions of the ``columns`` of a model, in the plan of ``writer``."""

    def __init__(self, model: Model, dialect: Dialect, columns: Collection[tuple[Output, int]], bare: bool) -> None:
        self._model = model = lower(model)
        self.writer = Writer(dialect, bare=bare, spacious=model.forest.n_nodes <= _MOST_SPACIOUS_NODES)
        self.features = Features(model, self.writer)
        wanted = {output for output, _ in columns}
        self._totals = Totals(self.features, self.writer, with_ids="leaves" in wanted)
        is_lone = model.forest.n_trees == 1 and self._totals.has_constant_leaves
        if is_lone and len(columns) == 1:
            texts = [self._rules(*column) for column in columns]
        else:
            computed = {output: self._computed(output, wanted) for output in model.widths if output in wanted}
            texts = [computed[output][at] for output, at in columns]
        self.texts = self._guarded(texts)

    def _guarded(self, texts: list[str]) -> list[str]:
        if not (refusals := self.features.refusals()):
            return texts
        refused = self.writer.define("refused", self.writer.trees.any_of(refusals))
        return [self.writer.trees.unless(refused, text) for text in texts]

    def _rules(self, output: Output, at: int) -> str:
        """A lone tree whose leaves hold the finished answers."""
        forest, scoring = self._model.forest, self._model.scoring
        if output == "leaves":
            return self._totals.by_leaf(forest.id[forest.is_leaf], str)
        results = scoring.finish(output, self._model.lone_totals(forest.value[forest.is_leaf]))[:, at]
        if output == "prediction" and scoring.decision:
            return self._totals.by_leaf(scoring.decision.classes[at][results], self.writer.literal)
        return self._totals.by_leaf(results, self.writer.double)

    @cached_property
    def _steps(self) -> Steps:
        return Steps(self._totals.totals(), self.writer, rounds=self._model.scoring.magnifies_rounding)

    def _computed(self, output: Output, wanted: set[Output]) -> list[str]:
        if output == "leaves":
            return self._totals.ids(shared=len(wanted) > 1)
        scoring, writer = self._model.scoring, self.writer
        scores, decision = self._steps.after(scoring.steps(output)), scoring.decision
        if output != "prediction" or decision is None:
            return scores
        labels = [[writer.literal(label) for label in classes.tolist()] for classes in decision.classes]
        if decision.cuts is not None:
            return [*map(writer.math.above, scores, map(writer.double, decision.cuts), labels)]
        return [*map(self._first_highest, (scores[start:stop] for start, stop in decision.bounds), labels)]

    def _first_highest(self, scores: list[str], labels: list[str]) -> str:
        if len(scores) == 2:
            return self.writer.math.above(scores[1], scores[0], labels)
        return self.writer.math.matched(self.writer.greatest(scores), scores, labels)
