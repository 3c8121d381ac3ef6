"""`treecompile size`."""

from dataclasses import asdict
from pathlib import Path

from ..api import measure_size
from . import terminal
from .data.inputs import read_inputs
from .loading import load_model
from .options import Chip, ModelFile, Reading


def run(
    file: ModelFile, data: Path | None, reading: Reading, chip: Chip, ignore: list[str] | None, as_json: bool
) -> None:
    model = load_model(file).model
    rows = read_inputs(data, reading, model, ignore) if data else None
    with terminal.working(f"Building and running for {chip.device}"):
        sizes = measure_size(model, X=rows, **asdict(chip))
    if as_json:
        terminal.print_json([asdict(each) for each in sizes])
        return
    counts = sizes[0].counts
    figures = {"flash": "Flash", "ram": "RAM", "stack": "Stack", "mean": f"Mean {counts}", "worst": "Worst"}
    if any(each.tie for each in sizes):
        figures["tie"] = "On a near tie"
    body = [[each.layout, *(_figure(getattr(each, name)) for name in figures)] for each in sizes]
    terminal.table(["Layout", *figures.values()], body, right=range(1, len(figures) + 1))
    terminal.say(
        f"Measured on an emulated {chip.device}. Sizes are in bytes, and {counts} are for one prediction.", "dim"
    )
    terminal.note(f"The {each.layout} layout is too large to run on this chip." for each in sizes if each.stack is None)


def _figure(value: float | None) -> str:
    return "-" if value is None else f"{value:,.0f}"
