"""`treecompile export`, and the last step of each command that makes a model: generate, check, write."""

import shlex
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import typer

from .. import api
from ..backends import TARGETS
from ..backends.code import Code
from ..backends.names import check_name
from ..model import Model
from ..model.files import replacing
from . import terminal
from .data.inputs import read_inputs
from .loading import Loaded, load_model
from .options import DEFAULT_FOLDER, ModelFile, Packaging, Reading, Targets
from .outputs import naming, refuse_inputs
from .status import Status, print_error
from .targets import Options, as_exported, chosen_targets
from .verify import check, has_mismatch, print_report


@dataclass(frozen=True)
class Order:
    """What to write and where. ``inputs`` are the files that must not be overwritten."""

    targets: dict[str, Options]
    packaging: Packaging
    folder: Path | None
    inputs: list[Path | None]
    saves_model: bool

    @classmethod
    def for_training(cls, targets: Targets, packaging: Packaging, folder: Path | None, data: Path) -> "Order":
        chosen = chosen_targets(targets, packaging)
        if packaging.contributions and not chosen:
            raise ValueError("--contributions needs a target: see --to")
        return cls(chosen, packaging, folder or (DEFAULT_FOLDER if chosen else None), [data], saves_model=True)

    def __post_init__(self) -> None:
        # Found now, a mistake does not cost the time of training.
        check_name(self.packaging.name)
        refuse_inputs([self.model_path], self.inputs)
        nearest = self.folder and next(path for path in (self.folder, *self.folder.absolute().parents) if path.exists())
        if nearest and not nearest.is_dir():
            raise ValueError(f"-o takes a folder, and {nearest} is a file")

    @property
    def model_path(self) -> Path | None:
        return self.folder / f"{self.packaging.name}.json" if self.folder and self.saves_model else None


def run(
    file: ModelFile,
    data: Path | None,
    reading: Reading,
    targets: Targets,
    packaging: Packaging,
    ignore: list[str] | None,
    folder: Path,
    as_json: bool,
) -> None:
    chosen = chosen_targets(targets, packaging) or {target: {} for target in TARGETS}
    order = Order(chosen, packaging, folder, [file.model, data], saves_model=False)
    loaded = load_model(file)
    rows = read_inputs(data, reading, loaded.model, ignore) if data else None
    deliver(loaded, rows, order, {}, as_json)


def deliver(loaded: Loaded, rows: Any, order: Order, result: dict[str, Any], as_json: bool) -> None:
    """Adds to ``result`` and prints it. If the code disagrees with the model, nothing is written."""
    subjects = {"verification": (order.packaging.name, loaded)}
    if order.packaging.contributions:
        from ..explain import contributions_model

        shares = Loaded.of(contributions_model(loaded.model))
        subjects["contributions_verification"] = f"{order.packaging.name}_contributions", shares
    code = _generate({name: subject.model for name, subject in subjects.values()}, order)
    ways = {target: as_exported(target, options) for target, options in order.targets.items()}
    checked = subjects if ways and order.packaging.verify else {}
    reports = {key: check(subject, rows, ways) for key, (_, subject) in checked.items()}
    failed = any(map(has_mismatch, reports.values()))
    paths = [] if failed else _write(loaded.model, code, order)
    if as_json:
        terminal.print_json({**result, **{key: report.to_dict() for key, report in reports.items()}, "files": paths})
    else:
        for key, report in reports.items():
            if key != "verification":
                terminal.say("The code for contributions:")
            print_report(report)
            terminal.say()
        _print_files(paths, order)
    if failed:
        print_error("the code disagrees with the model, so nothing was written. See --no-verify")
        raise typer.Exit(Status.MISMATCH)
    unrun = dict.fromkeys(each.target for report in reports.values() for each in report.checks if each.skipped)
    terminal.note(
        [*code.notes, *(f"{target} cannot be run here, so it was written but not checked." for target in unrun)]
    )


def _generate(models: dict[str, Model], order: Order) -> Code:
    with terminal.working("Generating code"):
        parts = [
            api.export(model, target, name=name, **options)
            for name, model in models.items()
            for target, options in order.targets.items()
        ]
    files = {name: text for part in parts for name, text in part.files.items()}
    return Code(files, tuple(dict.fromkeys(note for part in parts for note in part.notes)))


def _write(model: Model, code: Code, order: Order) -> list[Path]:
    if order.folder is None:
        return []
    refuse_inputs([order.folder / name for name in code.files], order.inputs)
    with naming(order.folder), ExitStack() as stack:
        if order.model_path:
            model.save(stack.enter_context(replacing(order.model_path)))
        written = code.write(order.folder)
    return [order.model_path, *written] if order.model_path else written


def _print_files(paths: list[Path], order: Order) -> None:
    if order.folder is None:
        terminal.say("Nothing was saved. -o DIR keeps the model, and --to c,python,sql generates its code.")
    if not paths:
        return
    terminal.say("Wrote", "bold")
    width = max(len(str(path)) for path in paths)
    for path in paths:
        terminal.say(f"  {path!s:{width}}  {terminal.byte_size(path.stat().st_size):>8}")
    if order.model_path:
        terminal.say()
        terminal.say(f"To see the model: treecompile show {shlex.quote(str(order.model_path))} -o report.html", "dim")
