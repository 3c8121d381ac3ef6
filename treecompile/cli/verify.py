"""`treecompile verify`, and the check that other commands make."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import typer

from ..verification import Report, verify
from . import terminal
from .data.inputs import read_inputs
from .loading import Loaded, load_model
from .options import ModelFile, Reading, Targets
from .status import Status
from .targets import Options, as_exported, chosen_targets


def run(
    file: ModelFile,
    data: Path | None,
    reading: Reading,
    targets: Targets,
    ignore: Sequence[str] | None,
    max_rows: int | None,
    as_json: bool,
) -> None:
    # A target without options is checked in each of its usual forms.
    ways = {target: options and as_exported(target, options) for target, options in chosen_targets(targets).items()}
    loaded = load_model(file)
    rows = read_inputs(data, reading, loaded.model, ignore) if data else None
    report = check(loaded, rows, ways, max_rows)
    if as_json:
        terminal.print_json(report.to_dict())
    else:
        print_report(report)
    if has_mismatch(report):
        raise typer.Exit(Status.MISMATCH)
    if any(each.skipped for each in report.checks):
        raise typer.Exit(Status.UNAVAILABLE)


def check(loaded: Loaded, rows: Any, ways: dict[str, Options] | None = None, max_rows: int | None = None) -> Report:
    with terminal.working("Running the generated code"):
        return verify(loaded.source, rows, targets=ways or None, max_rows=max_rows, **loaded.naming)


def has_mismatch(report: Report) -> bool:
    return any(each.mismatch for each in report.checks)


def print_report(report: Report) -> None:
    verdict, *details = str(report).split("\n")
    complete = all(each.ok for each in report.checks)
    terminal.say(verdict, "bold " + ("red" if has_mismatch(report) else "green" if complete else "yellow"))
    for line in details:
        terminal.say(line, "" if line.startswith(" ") else "dim")
