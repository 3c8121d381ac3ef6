"""The groups of options that several commands share. `--help` imports this, so it imports nothing slow."""

import codecs
import csv
import functools
import inspect
from collections.abc import Callable
from dataclasses import dataclass, is_dataclass
from pathlib import Path
from typing import Annotated, Any, Literal, get_args

import typer

STANDARD_STREAM = Path("-")
DEFAULT_FOLDER = Path("build")


def with_groups(command: Callable[..., None]) -> Callable[..., None]:
    """Shows Typer the fields of each parameter that is a dataclass, and hands the command the dataclass."""
    own = inspect.signature(command).parameters
    groups = {name: own[name].annotation for name in own if is_dataclass(own[name].annotation)}
    fields = {name: inspect.signature(group).parameters for name, group in groups.items()}

    @functools.wraps(command)
    def flat(**values: Any) -> None:
        built = {name: groups[name](**{field: values.pop(field) for field in fields[name]}) for name in groups}
        command(**built, **values)

    shown = [each.replace(kind=each.KEYWORD_ONLY) for name in own for each in fields.get(name, {0: own[name]}).values()]
    flat.__signature__ = inspect.Signature(shown)  # type: ignore[attr-defined]
    flat.__annotations__ = {each.name: each.annotation for each in shown}
    return flat


def option(text: str, *flags: str, panel: str | None = None, metavar: str = "", **settings: Any) -> Any:
    return typer.Option(*flags, help=text, rich_help_panel=panel, metavar=metavar, **settings)


def _delimiter(text: str) -> str:
    text = {"tab": "\t", "\\t": "\t"}.get(text, text)
    if len(text) != 1 or not text.isascii() or text.isalnum() or text in '"\r\n':
        raise typer.BadParameter(f"{text!r} is neither a punctuation mark nor the word tab")
    return text


def _encoding(name: str) -> str:
    try:
        "".encode(name)
    except LookupError:
        raise typer.BadParameter(f"{name!r} is no known text encoding") from None
    return codecs.lookup(name).name


AsJson = Annotated[bool, option("Print JSON, for scripts.", "--json")]
Threads = Annotated[int | None, option("The most threads to use. By default, one for each core.", metavar="N", min=1)]
Ignore = Annotated[
    list[str] | None, option("Columns that are no inputs, where those are taken by position.", metavar="COLUMNS")
]
DATA_HELP = "A CSV, TSV, Parquet, JSON Lines or xlsx file, or - for standard input."
Data = Annotated[Path, typer.Argument(help=DATA_HELP, metavar="DATA")]

_data = functools.partial(option, panel="Data file")


@dataclass(frozen=True)
class Reading:
    format: Annotated[
        Literal["csv", "tsv", "parquet", "jsonl", "xlsx"] | None,
        _data("csv, tsv, parquet, jsonl or xlsx, if the file's name does not tell.", metavar="NAME"),
    ] = None
    encoding: Annotated[str, _data("Such as cp1252, utf-16 or cp949.", metavar="NAME", parser=_encoding)] = "utf-8"
    delimiter: Annotated[
        str | None, _data("What parts the cells, if not , ; | or tab.", metavar="MARK", parser=_delimiter)
    ] = None
    decimal: Annotated[
        Literal[".", ","] | None, _data("The decimal mark, . or , where the numbers leave it open.", metavar="MARK")
    ] = None
    missing: Annotated[
        list[str] | None, _data("Text that marks a gap, in place of NA, NULL and the like. Repeatable.", metavar="TEXT")
    ] = None
    skip_lines: Annotated[int | None, _data("The number of lines above the column names.", metavar="N", min=0)] = None
    no_header: Annotated[bool, _data("The file has no column names: call them x0, x1, ...", "--no-header")] = False
    sheet: Annotated[str | None, _data("The sheet of a workbook to read.", metavar="NAME")] = None


_columns = functools.partial(option, panel="Columns", metavar="COLUMNS")


@dataclass(frozen=True)
class Columns:
    label: Annotated[str, _columns("The column to predict.", "--label", "-l", metavar="COLUMN")]
    task: Annotated[
        Literal["classify", "regress"] | None,
        _columns("classify or regress. By default, text and a few whole numbers are classes.", metavar="NAME"),
    ] = None
    features: Annotated[list[str] | None, _columns("Learn from these columns only, as in a,b,c.")] = None
    ignore: Annotated[list[str] | None, _columns("Do not learn from these columns.")] = None
    categorical: Annotated[list[str] | None, _columns("Read these columns as categories.")] = None
    numeric: Annotated[list[str] | None, _columns("Read these columns as numbers.")] = None
    weight: Annotated[str | None, _columns("The column with each row's weight.", metavar="COLUMN")] = None


_model = functools.partial(option, panel="Model file")


@dataclass(frozen=True)
class ModelFile:
    model: Annotated[
        Path,
        typer.Argument(
            help="A model file of treecompile, LightGBM, XGBoost, CatBoost, ONNX or skops.", metavar="MODEL"
        ),
    ]
    feature_names: Annotated[str | None, _model("Names for the inputs, in order, as in a,b,c.", metavar="NAMES")] = None
    categories: Annotated[
        list[str] | None,
        _model("The names for an input's category codes, in order. Repeatable.", metavar="INPUT=A,B,C"),
    ] = None
    allow_pickle: Annotated[
        bool, _model("Open a pickle or joblib file, which runs any code that it holds.", "--allow-pickle")
    ] = False


@dataclass(frozen=True)
class Scoring:
    proba: Annotated[bool, option("Add each class's probability.", "--proba")] = False
    raw: Annotated[bool, option("Add the scores before the link, such as log-odds.", "--raw")] = False
    leaves: Annotated[bool, option("Add the id of the leaf that each tree reaches.", "--leaves")] = False
    keep: Annotated[list[str] | None, option("Copy these columns to the output, as in id,date.", metavar="COLUMNS")] = (
        None
    )
    ignore: Ignore = None
    verbatim: Annotated[bool, option("Put no ' before text that a spreadsheet would run.", "--verbatim")] = False
    threads: Threads = None


_learning = functools.partial(option, panel="Model")
Algorithm = Literal["tree", "forest", "extra-trees", "boosting", "id3", "c45", "c50", "chaid", "quest", "oblique"]
Seed = Annotated[int, _learning("Seeds every random choice.", metavar="N", min=0)]


@dataclass(frozen=True)
class Learning:
    algorithm: Annotated[
        Algorithm, _learning(", ".join(get_args(Algorithm)) + ".", "--algorithm", "-a", metavar="NAME")
    ] = "tree"
    max_depth: Annotated[int | None, _learning("The most tests on the way to a leaf.", metavar="N", min=1)] = None
    max_leaves: Annotated[int | None, _learning("The most leaves of a tree.", metavar="N", min=2)] = None
    min_leaf: Annotated[int | None, _learning("The fewest rows in a leaf.", metavar="N", min=1)] = None
    trees: Annotated[int | None, _learning("The number of trees, or of boosting rounds.", metavar="N", min=1)] = None
    param: Annotated[
        list[str] | None,
        _learning("Any parameter of the estimator. Repeatable.", "--param", "-p", metavar="NAME=VALUE"),
    ] = None
    tune: Annotated[bool, _learning("Choose the parameters not given by cross-validation.", "--tune")] = False
    search: Annotated[
        list[str] | None, _learning("Tune over these values instead. Repeatable.", metavar="NAME=A,B,C")
    ] = None
    folds: Annotated[int, _learning("The folds of cross-validation.", metavar="N", min=2)] = 5
    holdout: Annotated[float, _learning("The share of rows held out for scoring.", metavar="SHARE", min=0, max=0.9)] = (
        0.2
    )
    seed: Seed = 0


@dataclass(frozen=True)
class View:
    row: Annotated[int | None, option("Explain this row of DATA, counted from 1.", metavar="N", min=1)] = None
    tree: Annotated[int | None, option("Show this tree alone, counted from 0.", metavar="N", min=0)] = None
    max_depth: Annotated[int | None, option("The levels that a picture shows.", metavar="N", min=0)] = None
    all_rules: Annotated[bool, option("Print every rule, not only the first.", "--all")] = False
    ignore: Ignore = None


@dataclass(frozen=True)
class Timing:
    rows: Annotated[int, option("The most rows in a batch. DATA is repeated to fill it.", metavar="N", min=1)] = 100_000
    seconds: Annotated[float, option("About how long to time each target.", metavar="S", min=0)] = 0.5
    threads: Threads = None
    ignore: Ignore = None


_c, _sql = functools.partial(option, panel="C", metavar="NAME"), functools.partial(option, panel="SQL", metavar="NAME")
DEVICE_HELP = "The chip: cortex-m0, cortex-m3, cortex-m4f, avr or riscv32."
InputType = Annotated[str | None, _c("float64, float32, int8, uint8, int16, uint16 or int32.")]
Bundle = Annotated[str | None, _c("arduino for a library with an example sketch, or cmake.")]
Name = Annotated[str, option("Names the files, and prefixes what they define.", "--name", metavar="NAME")]


@dataclass(frozen=True)
class Targets:
    """What decides the answers of generated code, and so what `verify` takes too."""

    to: Annotated[
        list[str] | None, option("Any of c, python and sql, as in c,sql.", "--to", "-t", metavar="TARGETS")
    ] = None
    device: Annotated[str | None, _c(DEVICE_HELP)] = None
    layout: Annotated[str | None, _c("ifelse is fast, table is small, and vector is fastest on batches.")] = None
    input_dtype: InputType = None
    dialect: Annotated[
        str | None,
        _sql("duckdb (the default), sqlite, postgresql, mysql, clickhouse, spark, bigquery, snowflake or sqlserver."),
    ] = None


@dataclass(frozen=True)
class Packaging:
    name: Name = "model"
    contributions: Annotated[
        bool, option("Also write code for each input's share of the score, for reason codes.", "--contributions")
    ] = False
    verify: Annotated[bool, option("Run the code, and compare it with the model.")] = True
    bundle: Bundle = None
    package: Annotated[bool, option("Write a package that pip installs.", "--package", panel="Python")] = False
    form: Annotated[str | None, _sql("select (the default), view, expression or dbt.")] = None
    table: Annotated[str | None, _sql("The table to score, if it is not called data.")] = None
    keys: Annotated[str | None, _sql("Columns to pass through, as in id,date.", metavar="COLUMNS")] = None
    where: Annotated[str | None, _sql("A condition in SQL that picks the rows.", metavar="SQL")] = None
    stream: Annotated[bool, option("On DuckDB, never sort rows to score them faster.", "--stream", panel="SQL")] = False
    outputs: Annotated[str | None, _sql("Any of prediction (the default), proba, raw and leaves.", metavar="NAMES")] = (
        None
    )


def split_names(names: str) -> list[str]:
    """As a row of CSV, so that a name can hold a comma if it is quoted."""
    return next(csv.reader([names], skipinitialspace=True), [])


@dataclass(frozen=True)
class Chip:
    device: Annotated[str, _c(DEVICE_HELP)] = "cortex-m0"
    input_dtype: InputType = None


@dataclass(frozen=True)
class Search:
    flash: Annotated[str, option("The most flash that the model may take, as in 8KB.", metavar="SIZE")]
    plot: Annotated[Path | None, option("Draw score against bytes in this picture.", metavar="FILE")] = None
    name: Name = "model"
    bundle: Bundle = None
    seed: Seed = 0
