"""What sets each SQL engine apart, read from ``templates/sql/dialects.toml``."""

import tomllib
from dataclasses import dataclass, field
from typing import Any

from ...templating import Templates

TEMPLATES = Templates("sql")


@dataclass(frozen=True, eq=False, kw_only=True)
class Dialect:
    """Text fields are fragments of SQL, and an empty one means that the engine lacks or does not need the thing."""

    name: str
    title: str
    aliases: list[str] = field(default_factory=list)
    # The top-level packages of the connections that can run it.
    drivers: list[str] = field(default_factory=list)

    # Names. The length is in bytes.
    quotes: list[str]
    quote_escapes: dict[str, str]
    longest_name: int
    ignores_case: bool

    # Literals.
    string: str
    apostrophe: str
    character: str
    concatenation: str
    concatenated: str = "({0})"
    holds_nul: bool = True
    holds_uint64: bool = True
    booleans: list[str]
    double: str
    # The parser misreads numbers nearer to zero than this.
    smallest_literal: float = 0.0
    infinity: str

    # A column as a double that is NULL for NaN; the same for one that may be boolean, and a filter that keeps it exact.
    number: str
    flag: str = ""
    flag_guard: str = ""
    # A column as text that compares exactly, and a literal to compare it with.
    text: str
    category: str

    # Operations.
    not_nan: str
    greatest: str
    least: str
    log: str
    bit_and: str
    word_bits: int
    # Casts to float32 and back, and whether a sum of float32 values stays one.
    narrowed: str
    widened: str
    adds_narrow: bool = True
    # A list of constants: its element at a position counted from 1, and whether it holds a value.
    element: str = ""
    double_element: str = ""
    contains: str = ""
    # Overflow or underflow raises an error.
    checks_range: bool = False

    # Query shape. A fence stops the planner from copying a subquery's expressions to each of their uses.
    fence: str = ""
    # Without fences: a use of a column that keeps it from being merged into an expression that is too deep.
    pin: str = "{0}"
    # The engine plans fastest with a column for each tree.
    by_columns: bool = False
    # Numbers the rows on an engine that gains from sorting them, so that they can be put back.
    row_number: str = ""
    avoids_jit: bool = False

    # Limits at default settings: CASE within CASE, terms of one sum, columns, subqueries, and the query's size.
    max_nesting: int
    max_terms: int
    max_columns: int = 1_000_000
    max_stages: int = 1_000_000
    max_bytes: int = 2**62
    size_advice: str = ""


_TABLES = tomllib.loads(TEMPLATES.render("dialects.toml"))
_STANDARD = _TABLES.pop("standard")
DIALECTS = {name: Dialect(name=name, **_STANDARD | table) for name, table in _TABLES.items()}
DEFAULT = "duckdb"


def find_dialect(name: str | None, connection: Any = None) -> Dialect:
    """The dialect of that name, or of the connection. They must agree if both are given."""
    if connection is None:
        return _named(name or DEFAULT)
    dialect = _of_connection(connection)
    if name is not None and _named(name) is not dialect:
        raise ValueError(f"dialect is {name!r}, but the connection is to {dialect.title}")
    return dialect


def _named(name: str) -> Dialect:
    for dialect in DIALECTS.values():
        if str(name).lower() in (dialect.name, *dialect.aliases):
            return dialect
    raise ValueError(f"dialect must be one of {', '.join(DIALECTS)}, not {name!r}")


def _of_connection(connection: Any) -> Dialect:
    packages = {kind.__module__.partition(".")[0] for kind in type(connection).__mro__}
    for dialect in DIALECTS.values():
        if packages.intersection(dialect.drivers):
            return dialect
    drivers = ", ".join(driver for dialect in DIALECTS.values() for driver in dialect.drivers if driver[0] != "_")
    raise TypeError(f"connection must be an open connection of one of {drivers}, not a {type(connection).__name__}")
