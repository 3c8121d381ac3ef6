"""`treecompile budget`."""

from dataclasses import asdict, replace
from pathlib import Path

from ..budget import Candidate, fit_to_budget
from . import terminal
from .export import Order
from .options import Chip, Columns, Packaging, Reading, Search, Targets
from .outputs import refuse_inputs, writing
from .targets import chosen_targets
from .train import deliver_trained, read_and_describe

_CANDIDATES_SHOWN = 5


def run(
    path: Path, reading: Reading, columns: Columns, chip: Chip, search: Search, folder: Path, as_json: bool
) -> None:
    refuse_inputs([search.plot], [path])
    order = Order({}, Packaging(name=search.name, bundle=search.bundle), folder, [path], saves_model=True)
    data = read_and_describe(path, reading, columns, as_json)
    task = "classification" if data.classifies else "regression"
    with terminal.working(f"Searching for the best model in {search.flash}"):
        found = fit_to_budget(
            data.X,
            data.y,
            flash=search.flash,
            task=task,
            sample_weight=data.weights,
            random_state=search.seed,
            **asdict(chip),
        )
    fitting = sorted(
        (each for each in found.candidates if each.flash <= found.flash), key=lambda c: (-c.score, c.flash)
    )
    if not as_json:
        terminal.say(found, "bold")
        terminal.say()
        body = [[each.description, f"{each.flash:,}", f"{each.score:.3f}"] for each in fitting[:_CANDIDATES_SHOWN]]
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
