"""`treecompile predict`."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from .. import api
from ..model import Model, Output, Predictor, Rows, TargetUnavailableError
from ..model.headings import headings
from ..model.reference import Reference
from ..model.wording import counted
from . import terminal
from .data import format_of, open_data
from .data.headers import Header
from .data.inputs import InputReader, refuse_unscorable
from .loading import load_model
from .options import ModelFile, Reading, Scoring
from .outputs import refuse_inputs, writing
from .results import Result, ResultWriter

# The bytes of a batch, for its input and its output together.
BATCH_BYTES = 2**24
# Below this many rows times trees, NumPy has finished before a compiler would.
_WORTH_COMPILING = 1_000_000


def run(file: ModelFile, data: Path, reading: Reading, wish: Scoring, output: Path | None, as_json: bool) -> None:
    refuse_inputs([output], [file.model, data])
    model = load_model(file).model
    outputs = _outputs(model, wish)
    size = BATCH_BYTES * model.n_inputs / (model.n_inputs + sum(map(len, outputs.values())))
    kind = "jsonl" if as_json else _output_format(output)
    notes: list[str] = []
    with (
        open_data(data, reading, model.schema.names) as source,
        writing(output) as stream,
        terminal.working("Predicting", shown=not stream.isatty()) as progress,
    ):
        reader = InputReader(model, source.title, [*(wish.keep or ()), *(wish.ignore or ())])
        writer = ResultWriter(source.database, stream, kind, wish.verbatim)
        predictor = None
        for batch in source.batches(size):
            rows = reader.read(batch)
            refuse_unscorable(rows, batch)
            predictor = predictor or _predictor(model, len(rows) / (source.share_read() or 1e-9), wish.threads, notes)
            kept = [Result(batch.names[at], kept=at) for at in Header(source.title, batch.names).select(wish.keep)]
            writer.write([*kept, *_results(predictor, outputs, rows)])
            progress(source.share_read())
        if not source.rows_read:
            raise ValueError(f"{source.title} has no rows of data")
        writer.close()
    if writer.escaped_formulas:
        notes.append("Text that a spreadsheet would run as a formula has ' before it; --verbatim writes it as it is.")
    terminal.note([*source.all_notes(), *reader.notes(), *notes])
    if output and output.is_file():
        terminal.tell("Wrote", "green", f"{output} ({counted(source.rows_read, 'row')})")


def _outputs(model: Model, wish: Scoring) -> dict[Output, list[str]]:
    """The outputs to write, each with the names of its columns."""
    if wish.proba and "proba" not in model.widths:
        raise ValueError("this model has no probabilities, so --proba does not apply. --raw gives its scores")
    asked: dict[Output, bool] = {"prediction": True, "proba": wish.proba, "raw": wish.raw, "leaves": wish.leaves}
    return {output: names for output, names in headings(model).items() if asked[output]}


def _output_format(output: Path | None) -> str:
    kind = "csv" if output is None else format_of(output)
    if output and (kind == "xlsx" or output.suffix.lower() == ".gz"):
        raise ValueError(f"predictions are written as .csv, .tsv, .jsonl or .parquet, not as {output.suffix}")
    return kind


def _predictor(model: Model, expected_rows: float, threads: int | None, notes: list[str]) -> Predictor:
    if expected_rows * model.forest.n_trees >= _WORTH_COMPILING:
        try:
            return api.compile(model, threads=threads)
        except TargetUnavailableError as error:
            notes.append(f"NumPy made these predictions, and C would be faster: {error}")
    return Predictor(model, Reference)


def _results(predictor: Predictor, outputs: dict[Output, list[str]], rows: Rows) -> Iterator[Result]:
    model, engine = predictor.model, predictor.engine_for(rows.dtypes)
    for output, names in outputs.items():
        decision = model.scoring.decision if output == "prediction" else None
        columns = np.ascontiguousarray(engine.run(output, rows).T)
        for index, name in enumerate(names):
            yield Result(name, columns[index], decision.classes[index] if decision else None)
