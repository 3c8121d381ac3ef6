"""`treecompile size` and `treecompile budget`."""

from dataclasses import asdict, replace
from pathlib import Path

from ..budget import Candidate, fit_to_budget, measure_size
from . import terminal
from .data.inputs import read_inputs
from .export import Order
from .loading import load_model
from .options import Chip, Columns, ModelFile, Packaging, Reading, Search, Targets
from .outputs import refuse_inputs, writing
from .targets import chosen_targets

_CANDIDATES_SHOWN = 5


def size(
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


def budget(
    path: Path, reading: Reading, columns: Columns, chip: Chip, search: Search, folder: Path, as_json: bool
) -> None:
    from .train import deliver_trained, read_and_describe

    if columns.weight is not None:
        raise ValueError("the search for a budget does not weigh rows, so --weight does not apply")
    refuse_inputs([search.plot], [path])
    order = Order({}, Packaging(name=search.name, bundle=search.bundle), folder, [path], saves_model=True)
    data = read_and_describe(path, reading, columns, as_json)
    task = "classification" if data.classifies else "regression"
    with terminal.working(f"Searching for the best model in {search.flash}"):
        found = fit_to_budget(data.X, data.y, flash=search.flash, task=task, random_state=search.seed, **asdict(chip))
    fitting = sorted(
        (each for each in found.candidates if each.flash <= found.flash), key=lambda c: (-c.score, c.flash)
    )
    if not as_json:
        terminal.say(found, "bold")
        terminal.say()
        body = [[each.description, _figure(each.flash), f"{each.score:.3f}"] for each in fitting[:_CANDIDATES_SHOWN]]
        terminal.table(["The best that fit", "Bytes of flash", f"Held-out {found.metric}"], body, right=[1, 2])
        terminal.say()
    if search.plot:
        with writing(search.plot) as stream:
            found.plot().savefig(stream, format=search.plot.suffix[1:] or "png")
    result = {"metric": found.metric, "best": _facts(found.best), "candidates": [*map(_facts, found.candidates)]}
    targets = chosen_targets(Targets(layout=found.best.layout, **asdict(chip)), order.packaging)
    deliver_trained(found.best.model, data, replace(order, targets=targets), result, as_json)


def _facts(candidate: Candidate) -> dict[str, object]:
    return {name: getattr(candidate, name) for name in ("description", "layout", "flash", "score")}


def _figure(value: float | None) -> str:
    return "-" if value is None else f"{value:,.0f}"
