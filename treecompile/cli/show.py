"""`treecompile show`."""

from pathlib import Path
from typing import Any

import numpy as np

from .. import explain
from ..model import Model, Rows
from ..model.wording import counted
from . import terminal
from .data.inputs import read_inputs
from .loading import Loaded, load_model
from .options import ModelFile, Reading, View
from .outputs import naming, refuse_inputs
from .verify import check

_RULES_SHOWN = 20
_PICTURES = (".svg", ".png", ".pdf", ".dot", ".gv")
_RULES = (".txt", ".csv")


def run(file: ModelFile, data: Path | None, reading: Reading, view: View, output: Path | None, as_json: bool) -> None:
    refuse_inputs([output], [file.model, data])
    if output and output.suffix.lower() not in (".html", *_PICTURES, *_RULES):
        raise ValueError(f"-o takes a page (.html), a picture ({', '.join(_PICTURES)}) or rules ({', '.join(_RULES)})")
    loaded = load_model(file)
    rows = read_inputs(data, reading, loaded.model, view.ignore) if data else None
    row = None if view.row is None else _one_row(rows, view.row)
    if output:
        with naming(output):
            _document(loaded, rows, row, view, output.suffix.lower(), file.model.name).save(output)
        terminal.print_json({"files": [output]}) if as_json else terminal.say(f"Wrote {output}")
    elif row is not None:
        why = explain.explain_row(loaded.model, row)
        terminal.print_json(why.to_dict()) if as_json else terminal.say(why)
    else:
        _print_model(loaded.model, view, as_json)


def _print_model(model: Model, view: View, as_json: bool) -> None:
    rules = explain.rules(model, tree=view.tree)
    if not as_json:
        terminal.say(f"{explain.describe(model)}\n\n{rules.text(limit=None if view.all_rules else _RULES_SHOWN)}")
        return
    decision, table = model.scoring.decision, rules.table()
    terminal.print_json(
        {
            "origin": model.origin,
            "trees": model.forest.n_trees,
            "inputs": [{"name": column.name, "categories": column.categories} for column in model.inputs],
            "classes": decision and (decision.classes[0] if len(decision.classes) == 1 else decision.classes),
            "importances": explain.feature_importances(model),
            "rules": [dict(zip(table, rule, strict=True)) for rule in zip(*table.values(), strict=True)],
        }
    )


def _one_row(rows: Rows | None, number: int) -> Rows:
    if rows is None:
        raise ValueError("--row needs the DATA that holds the row")
    if number > len(rows):
        raise ValueError(f"there is no row {number:,}: the data has {counted(len(rows), 'row')}")
    return rows.take(np.array([number - 1]))


def _document(loaded: Loaded, rows: Rows | None, row: Rows | None, view: View, suffix: str, title: str) -> Any:
    if suffix in _PICTURES:
        return explain.plot_tree(loaded.model, tree=view.tree or 0, max_depth=view.max_depth, row=row)
    if suffix in _RULES:
        return explain.rules(loaded.model, tree=view.tree)
    return explain.html_report(loaded.model, check=check(loaded, rows), title=title)
