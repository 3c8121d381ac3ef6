"""The commands and their help. Each imports its work only when it runs, so that `--help` answers at once."""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated

import typer

from .. import __version__
from . import options as given
from .options import DEFAULT_FOLDER, AsJson, Data, Ignore, ModelFile, Reading, option
from .status import Status, print_error, reporting

app = typer.Typer(
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode="rich",
    context_settings={"help_option_names": ["--help", "-h"]},
    epilog="Start with: [bold]treecompile train data.csv --label COLUMN --to c,python,sql -o build[/]",
)

OptionalData = Annotated[Path | None, typer.Argument(help=given.DATA_HELP, metavar="[DATA]")]
Folder = Annotated[Path, option("The folder to write to.", "--output", "-o", metavar="DIR")]


def run(arguments: list[str]) -> int:
    """Returns the exit code."""
    try:
        return app(arguments or ["--help"], prog_name="treecompile", standalone_mode=False) or 0
    except typer.TyperException as error:
        command = getattr(getattr(error, "ctx", None), "command_path", "treecompile")
        print_error(f"{error.format_message().removesuffix('.')} (see {command} --help)")
        return Status.BAD_INPUT


def _command(example: str) -> Callable[[Callable[..., None]], object]:
    register = app.command(epilog=f"Example: [bold]treecompile {example}[/]")
    return lambda function: register(reporting()(given.with_groups(function)))


def _print_version(asked: bool) -> None:
    if asked:
        print(f"treecompile {__version__}")
        raise typer.Exit


@app.callback()
def treecompile(
    version: Annotated[bool, option("Print the version.", "--version", callback=_print_version, is_eager=True)] = False,
) -> None:
    """Train or import decision trees, and turn them into exact, standalone C, Python and SQL."""


@_command("train penguins.csv --label species --to c,python,sql -o build")
def train(
    data: Data,
    columns: given.Columns,
    learning: given.Learning,
    output: Annotated[
        Path | None,
        option("The folder for model.json and the code. With --to: build.", "--output", "-o", metavar="DIR"),
    ] = None,
    *,
    targets: given.Targets,
    packaging: given.Packaging,
    reading: Reading,
    as_json: AsJson = False,
) -> None:
    """Train a model on a data file, score it, and write checked code."""
    from .export import Order
    from .train import run

    run(data, reading, columns, learning, Order.for_training(targets, packaging, output, data), as_json)


@_command("export lightgbm.txt --to sql --dialect postgresql --table orders --keys id")
def export(
    file: ModelFile,
    data: OptionalData = None,
    output: Folder = DEFAULT_FOLDER,
    *,
    targets: given.Targets,
    packaging: given.Packaging,
    reading: Reading,
    ignore: Ignore = None,
    as_json: AsJson = False,
) -> None:
    """Write checked C, Python and SQL for a model.

    The code is run on rows built from the model, and on those of DATA. On a mismatch, nothing is written.
    """
    from .export import run

    run(file, data, reading, targets, packaging, ignore, output, as_json)


@_command("verify build/model.json penguins.csv --device cortex-m0")
def verify(
    file: ModelFile,
    data: OptionalData = None,
    *,
    targets: given.Targets,
    max_rows: Annotated[int | None, option("The most rows to build from the model.", metavar="N", min=1)] = None,
    reading: Reading,
    ignore: Ignore = None,
    as_json: AsJson = False,
) -> None:
    """Run the generated code, and compare it with the model.

    The exit code is 1 for a mismatch, and 3 if a target cannot be run on this machine.
    """
    from .verify import run

    run(file, data, reading, targets, ignore, max_rows, as_json)


@_command("predict build/model.json new.csv --keep id --proba -o scored.csv")
def predict(
    file: ModelFile,
    data: Data,
    output: Annotated[
        Path | None,
        option("A .csv, .tsv, .jsonl or .parquet file, in place of standard output.", "--output", "-o", metavar="FILE"),
    ] = None,
    *,
    wish: given.Scoring,
    reading: Reading,
    as_json: Annotated[bool, option("Write JSON Lines.", "--json")] = False,
) -> None:
    """Predict each row of a data file of any length."""
    from .predict import run

    run(file, data, reading, wish, output, as_json)


@_command("show build/model.json -o report.html")
def show(
    file: ModelFile,
    data: OptionalData = None,
    output: Annotated[
        Path | None,
        option(
            "A page (.html), a picture (.svg, .png, .pdf, .dot) or rules (.txt, .csv).",
            "--output",
            "-o",
            metavar="FILE",
        ),
    ] = None,
    *,
    view: given.View,
    reading: Reading,
    as_json: AsJson = False,
) -> None:
    """Print a model's rules, draw it, or explain one row's prediction."""
    from .show import run

    run(file, data, reading, view, output, as_json)


@_command("bench build/model.json penguins.csv")
def bench(
    file: ModelFile, data: OptionalData = None, *, timing: given.Timing, reading: Reading, as_json: AsJson = False
) -> None:
    """Time each target on this machine."""
    from .bench import run

    run(file, data, reading, timing, as_json)


@_command("size build/model.json --device avr")
def size(
    file: ModelFile,
    data: OptionalData = None,
    *,
    chip: given.Chip,
    reading: Reading,
    ignore: Ignore = None,
    as_json: AsJson = False,
) -> None:
    """Measure a model's flash, RAM, stack and speed on an emulated chip."""
    from .size import run

    run(file, data, reading, chip, ignore, as_json)


@_command("budget sensors.csv --label state --device cortex-m0 --flash 8KB")
def budget(
    data: Data,
    columns: given.Columns,
    search: given.Search,
    chip: given.Chip,
    reading: Reading,
    output: Folder = DEFAULT_FOLDER,
    as_json: AsJson = False,
) -> None:
    """Train the best model that fits in so much flash, and write its C."""
    from .budget import run

    run(data, reading, columns, chip, search, output, as_json)
