"""`treecompile size` and `treecompile budget`."""

from dataclasses import asdict
from pathlib import Path

import treecompile

from . import terminal
from .data.inputs import read_inputs
from .export import Order
from .loading import load_model
from .options import Chip, Columns, ModelFile, Packaging, Reading, Search
from .outputs import refuse_inputs


def size(
    file: ModelFile, data: Path | None, reading: Reading, chip: Chip, ignore: list[str] | None, as_json: bool
) -> None:
    model = load_model(file).model
    rows = read_inputs(data, reading, model.schema, ignore) if data else None
    with terminal.working(f"Building and running for {chip.device}"):
        sizes = treecompile.measure_size(model, device=chip.device, X=rows, input_dtype=chip.input_dtype)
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


def budget(
    path: Path, reading: Reading, columns: Columns, chip: Chip, search: Search, folder: Path, as_json: bool
) -> None:
    from .train import read_and_describe

    refuse_inputs([search.plot], [path])
    packaging = Packaging(name=search.name, bundle=search.bundle)
    order = Order({}, packaging, folder, [path], saves_model=True)
    data = read_and_describe(path, reading, columns, as_json)
    with terminal.working(f"Searching for the best model in {search.flash}"):
        found = treecompile.fit_to_budget(
            data.table(),
            data.y,
            device=chip.device,
            flash=search.flash,
            task="classification" if data.classifies else "regression",
            input_dtype=chip.input_dtype,
            random_state=search.seed,
        )


def _figure(value: float | None) -> str:
    return "-" if value is None else f"{value:,.0f}"
