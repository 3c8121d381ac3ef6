"""Scoring a Spark DataFrame with the compiled C predictor, an Arrow batch at a time."""

import hashlib
import importlib.util
import pickle
import sys
from collections import OrderedDict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from .api import compile, load
from .backends.sql.columns import choose_columns
from .backends.sql.dialects import DIALECTS
from .backends.sql.spelling import quoted, require_distinct
from .model import Model, Output, Predictor, TargetUnavailableError, read_rows
from .model.predictor import flat_answer, result_dtype
from .model.reading import input_positions
from .model.tables import Table

_SPARK = DIALECTS["spark"]
# Spark reuses its Python workers, so each keeps the predictors of its latest models, by their digests.
_PREDICTORS: OrderedDict[str, Predictor] = OrderedDict()
_MOST_KEPT = 8


def add_predictions(frame: Any, source: Any, outputs: str | Sequence[str] = "prediction", *, prefix: str = "") -> Any:
    """The PySpark DataFrame ``frame``, with a column for each of ``outputs``, named as in SQL after ``prefix``.

    A row that the source refuses gets nulls. The executors need treecompile and a C compiler.
    """
    if not importlib.util.find_spec("pyspark"):
        raise TargetUnavailableError("scoring on Spark needs pyspark: pip install 'treecompile[spark]'")
    import pyarrow
    from pyspark.sql import functions
    from pyspark.sql.pandas.types import from_arrow_schema

    model = load(source)
    columns = choose_columns(model, outputs)
    if taken := {name.lower() for name in frame.columns} & {(prefix + name).lower() for name in columns}:
        raise ValueError(f"the DataFrame already has a column {min(taken)!r}: pass prefix= to name the new ones apart")
    positions = input_positions(model.schema, Table(0, len(frame.columns), np.empty, frame.columns))
    read = [frame.columns[at] for at, column in zip(positions, model.inputs, strict=True) if not column.ignored]
    require_distinct(_SPARK, read, "inputs")

    pickled = pickle.dumps(model)
    job = _Job(pickled, hashlib.sha256(pickled).hexdigest(), columns)

    # PySpark's stubs ask for a function type, which it warns against passing.
    @functions.arrow_udf(from_arrow_schema(_result_type(model, columns)))  # type: ignore[call-overload, unused-ignore]
    def score(*arrays: pyarrow.Array) -> pyarrow.Array:
        return job.score(arrays)

    results = score(*(frame[quoted(_SPARK, name)] for name in read))
    # Spark calls a function once for all the fields that are taken from it.
    return frame.select("*", *(results[name].alias(prefix + name) for name in columns))


@dataclass(frozen=True)
class _Job:
    """What travels to the executors. Only a worker that has not met the model unpickles it."""

    pickled: bytes
    digest: str
    columns: dict[str, tuple[Output, int]]

    def score(self, arrays: Sequence[Any]) -> Any:
        import pyarrow

        predictor = self._predictor()
        model = predictor.model
        given = iter(arrays)
        cells = [pyarrow.nulls(len(arrays[0])) if column.ignored else next(given) for column in model.inputs]
        rows = read_rows(model.schema, pyarrow.table(cells, names=model.schema.names))
        refused = rows.refused()
        accepted = rows.take(np.flatnonzero(~refused)) if refused.any() else rows
        outputs = {output for output, _ in self.columns.values()}
        answers = {output: flat_answer(predictor.answer(output, accepted)).T for output in outputs}
        # Each row's place among the accepted ones, or null.
        places = pyarrow.array((~refused).cumsum() - 1, mask=refused)
        fields = _result_type(model, self.columns)
        results = [
            pyarrow.array(answers[output][at], field.type).take(places)
            for (output, at), field in zip(self.columns.values(), fields, strict=True)
        ]
        return pyarrow.StructArray.from_arrays(results, fields=fields)

    def _predictor(self) -> Predictor:
        if self.digest not in _PREDICTORS:
            # The first worker of an executor builds the library, and the others find it in the cache.
            with _one_worker_at_a_time():
                _PREDICTORS[self.digest] = compile(pickle.loads(self.pickled), threads=1)
            if len(_PREDICTORS) > _MOST_KEPT:
                _PREDICTORS.popitem(last=False)
        return _PREDICTORS[self.digest]


def _result_type(model: Model, columns: dict[str, tuple[Output, int]]) -> Any:
    import pyarrow

    def column_type(output: Output, at: int) -> Any:
        if output == "prediction" and model.scoring.decision:
            # Through Python's own types, since Spark has no unsigned integers.
            return pyarrow.array(model.scoring.decision.classes[at].tolist()).type
        return pyarrow.from_numpy_dtype(result_dtype(model, output))

    return pyarrow.schema({name: column_type(*place) for name, place in columns.items()})


@contextmanager
def _one_worker_at_a_time() -> Iterator[None]:
    from pyspark import SparkFiles

    with Path(SparkFiles.getRootDirectory(), "treecompile.lock").open("w") as lock:
        if sys.platform != "win32":
            import fcntl

            fcntl.flock(lock, fcntl.LOCK_EX)
        yield
