"""Whole queries: a model's outputs in one of the forms that users paste."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, get_args

from ...model import Model, UnsupportedModelError
from ..names import identifiers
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
    # The columns of the table that it reads.
    sources: list[str]
    notes: tuple[str, ...]


def write_query(
    model: Model,
    dialect: Dialect,
    outputs: str | Sequence[str],
    *,
    name: str = "model",
    form: Form = "select",
    table: Sequence[str] = (),
    keys: Sequence[str] = (),
    where: str | None = None,
) -> Query:
    columns = choose_columns(model, outputs)
    _check_form(form, list(columns), bool(keys or where))
    require_distinct(dialect, [*keys, *columns], "result columns")
    written = Outputs(model, dialect, columns.values(), bare=form == "expression")
    writer = written.writer
    inputs = writer.sources(written.texts)
    require_distinct(dialect, inputs, "inputs")
    sources = list(dict.fromkeys([*keys, *inputs]))
    if form == "expression":
        body = writer.expression(written.texts[0])
    else:
        passed = [writer.define(f"key_{key}", writer.source(key), Role.INPUT) for key in keys]
        names = [*keys, *columns]
        layout = writer.layout([*passed, *written.texts], _ALIAS, reserved=[*names, _ALIAS])
        _check_limits(dialect, layout)
        stems = [f"{name[:24]}_inputs", *(f"{name[:24]}_step_{at}" for at in range(1, len(layout.stages)))]
        body = TEMPLATES.render(
            "select.sql.j2",
            dialect=dialect,
            stages=layout.stages,
            stage_names=identifiers(stems, reserved=table),
            results=list(zip([_result_name(dialect, name, keys) for name in names], layout.results, strict=True)),
            table=TABLE,
            alias=_ALIAS,
            sources=[quoted(dialect, source) for source in sources],
            where=where,
            guard=dialect.flag_guard if written.features.flags.intersection(inputs) else "",
            longest_for_jit=_LONGEST_FOR_JIT,
        )
    size = len(body.encode())
    advice = dialect.size_advice.format(2 ** (2 * size).bit_length())
    notes = (f"The query has {size:,} bytes: {advice}.",) if size > dialect.max_bytes else ()
    context = {"model": model, "dialect": dialect, "columns": columns, "form": form, "notes": notes}
    text = TEMPLATES.render(
        "model.sql.j2", body=body, view=quoted(dialect, name), refuses=bool(written.features.refusals()), **context
    )
    return Query(text, sources, notes)


def _result_name(dialect: Dialect, name: str, keys: Sequence[str]) -> str:
    """Plain output names stay unquoted, so that Snowflake finds them in any letter case."""
    return name if name not in keys and name != "raw" and re.fullmatch("[a-z0-9_]+", name) else quoted(dialect, name)


def _check_form(form: str, columns: list[str], reads_table: bool) -> None:
    if form not in get_args(Form):
        raise ValueError(f"form must be one of {', '.join(get_args(Form))}, not {form!r}")
    if form == "expression" and reads_table:
        raise ValueError("an expression takes no keys and no filter")
    if form == "expression" and len(columns) > 1:
        raise ValueError(f"an expression is one column: choose it with outputs=, such as {columns[-1]!r}")


def _check_limits(dialect: Dialect, layout: Layout) -> None:
    widest = max(len(layout.results), *(len(stage.carried) + len(stage.computed) for stage in layout.stages))
    counts = [("columns", widest, dialect.max_columns), ("subqueries", len(layout.stages), dialect.max_stages)]
    for what, count, limit in counts:
        if count > limit:
            raise UnsupportedModelError(f"the query needs {count:,} {what}, and {dialect.title} allows {limit:,}")
