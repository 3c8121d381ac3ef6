"""Models as SQL queries."""

import re
from collections.abc import Sequence
from functools import partial
from typing import Any

from ...model import Model, Predictor, UnsupportedModelError
from ..code import Code
from .columns import as_list
from .dialects import DIALECTS, TEMPLATES, find_dialect
from .engine import SqlEngine
from .query import TABLE, Form, Reading, write_query
from .spelling import quoted

__all__ = ["DIALECTS", "compile", "export"]

# Only plain words are split into schema and table, so that any other name may hold a dot.
_QUALIFIED = re.compile(r"[\w-]+(\.\w+)+")


def export(
    model: Model,
    *,
    name: str = "model",
    dialect: str | None = None,
    connection: Any = None,
    table: str | Sequence[str] = "data",
    outputs: str | Sequence[str] = "prediction",
    keys: str | Sequence[str] = (),
    where: str | None = None,
    form: Form = "select",
    stream: bool = False,
) -> Code:
    """One query that scores the rows of ``table``, which is a name, ``"schema.name"``, or a tuple of such parts.

    ``outputs`` are any of "prediction", "proba", "raw" and "leaves", or single columns of those. ``keys`` are columns
    to pass through, and ``where`` is a condition in SQL that picks the rows. ``form`` is "select", "view",
    "expression" or "dbt". On DuckDB a large model sorts the rows to score them faster, unless it must ``stream``.
    A ``connection`` only tells the dialect.
    """
    if hashed := [column.name for column in model.inputs if column.hashed and not column.ignored]:
        raise UnsupportedModelError(
            f"SQL needs the category names of {', '.join(map(repr, hashed))}, and the model has only their hashes: "
            "pass categories= to treecompile.load"
        )
    found = find_dialect(dialect, connection)
    parts = table.split(".") if isinstance(table, str) and _QUALIFIED.fullmatch(table) else as_list(table or "")
    # A view is read with filters and limits, which a sort would keep from reaching the table.
    reading = Reading(parts, as_list(keys), where, stream or form == "view")
    query = write_query(model, found, outputs, reading, name, form)
    if form == "dbt":
        text = TEMPLATES.render("dbt.sql.j2", pieces=query.text.split(TABLE), table=parts)
    else:
        text = query.text.replace(TABLE, ".".join(quoted(found, part) for part in parts))
    return Code({f"{name}.sql": text}, query.notes)


def compile(model: Model, *, dialect: str | None = None, connection: Any = None) -> Predictor:
    """Runs the generated SQL on ``connection``, or without one on an embedded engine."""
    return Predictor(model, partial(SqlEngine, dialect=find_dialect(dialect, connection).name, connection=connection))
