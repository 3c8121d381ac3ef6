"""Whole queries: a model's outputs in one of the forms that users paste."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, get_args

from ...model import Model, UnsupportedModelError
from ..names import identifiers
from .clustering import sort_key
from .columns import choose_columns
from .dialects import TEMPLATES, Dialect
from .outputs import Outputs
from .plan import Layout, Role
from .spelling import quoted, require_distinct

Form = Literal["select", "view", "expression", "dbt"]

# Stands for the table until the query is complete. No name or literal holds this character.
TABLE = "\0"
_ALIAS = "source_row"
# PostgreSQL's JIT compiler takes longer than it can save on a stage with more text than this.
_LONGEST_FOR_JIT = 4000


@dataclass(frozen=True)
class Query:
    # Holds `TABLE` in place of the table's name, unless it is a bare expression.
    text: str
    # The model's inputs that it reads.
    inputs: set[str]
    notes: tuple[str, ...]


@dataclass(frozen=True)
class Reading:
    """How a query reads its table. `export` explains the fields."""

    table: Sequence[str] = ()
    keys: Sequence[str] = ()
    where: str | None = None
    stream: bool = False


def write_query(
    model: Model,
    dialect: Dialect,
    outputs: str | Sequence[str],
    reading: Reading,
    name: str = "model",
    form: Form = "select",
) -> Query:
    columns = choose_columns(model, outputs)
    _check_form(form, list(columns), reading)
    require_distinct(dialect, [*reading.keys, *columns], "result columns")
    written = Outputs(model, dialect, columns.values(), bare=form == "expression")
    inputs = written.writer.sources(written.texts)
    require_distinct(dialect, inputs, "inputs")
    if form == "expression":
        body = written.writer.expression(written.texts[0])
    else:
        body = _select(written, list(columns), inputs, reading, name)
    size = len(body.encode())
    advice = dialect.size_advice.format(2 ** (2 * size).bit_length())
    notes = (f"The query has {size:,} bytes: {advice}.",) if size > dialect.max_bytes else ()
    text = TEMPLATES.render(
        "model.sql.j2",
        model=model,
        dialect=dialect,
        outputs={output for output, _ in columns.values()},
        refuses=bool(written.features.refusals()),
        notes=notes,
        view=quoted(dialect, name) if form == "view" else None,
        body=body,
    )
    return Query(text, set(inputs), notes)


def _select(written: Outputs, columns: list[str], inputs: list[str], reading: Reading, name: str) -> str:
    writer, dialect, keys = written.writer, written.writer.dialect, reading.keys
    texts = written.texts
    if dialect.avoids_jit and sum(map(len, texts)) > _LONGEST_FOR_JIT:
        # Only a subquery can be kept from the compiler.
        texts = [writer.define(f"result_{at}", text, Role.TREES) for at, text in enumerate(texts)]
    results = [*(writer.define(f"key_{key}", writer.source(key), Role.INPUT) for key in keys), *texts]
    order = sort_key(written.features, writer, set(inputs)) if dialect.row_number and not reading.stream else None
    position = writer.define("row_position", dialect.row_number, Role.INPUT) if order else ""
    layout = writer.layout([*results, position], _ALIAS, reserved=[*keys, *columns, _ALIAS])
    _check_limits(dialect, layout, len(results))
    stems = ["inputs", *(f"step_{at}" for at in range(1, len(layout.stages))), "sorted"]
    return TEMPLATES.render(
        "select.sql.j2",
        dialect=dialect,
        table=TABLE,
        alias=_ALIAS,
        sources=[quoted(dialect, source) for source in dict.fromkeys([*keys, *inputs])],
        where=reading.where,
        guard=dialect.flag_guard if written.features.flags.intersection(inputs) else "",
        stages=layout.stages,
        stage_names=identifiers((f"{name[:24]}_{stem}" for stem in stems), reserved=reading.table),
        order=order and layout.fill(order),
        position=layout.fill(position),
        results=[
            (_result_name(dialect, column, keys), layout.fill(text))
            for column, text in zip([*keys, *columns], results, strict=True)
        ],
        longest_for_jit=_LONGEST_FOR_JIT,
    )


def _result_name(dialect: Dialect, name: str, keys: Sequence[str]) -> str:
    """Plain output names stay unquoted, so that Snowflake finds them in any letter case."""
    return name if name not in keys and name != "raw" and re.fullmatch("[a-z0-9_]+", name) else quoted(dialect, name)


def _check_form(form: str, columns: list[str], reading: Reading) -> None:
    if form not in get_args(Form):
        raise ValueError(f"form must be one of {', '.join(get_args(Form))}, not {form!r}")
    if form == "expression" and (reading.keys or reading.where):
        raise ValueError("an expression takes no keys and no filter")
    if form == "expression" and len(columns) > 1:
        raise ValueError(f"an expression is one column: choose it with outputs=, such as {columns[-1]!r}")


def _check_limits(dialect: Dialect, layout: Layout, n_results: int) -> None:
    widest = max(n_results, *(len(stage.carried) + len(stage.computed) for stage in layout.stages))
    counts = [("columns", widest, dialect.max_columns), ("subqueries", len(layout.stages), dialect.max_stages)]
    for what, count, limit in counts:
        if count > limit:
            raise UnsupportedModelError(f"the query needs {count:,} {what}, and {dialect.title} allows {limit:,}")
