"""From the command's options to those of each target."""

from typing import Any

from ..backends import TARGETS
from .options import Packaging, Targets, split_names

Options = dict[str, Any]


def chosen_targets(targets: Targets, packaging: Packaging | None = None) -> dict[str, Options]:
    """The options of `export` for each target that --to names. Without --to, for those that have any."""
    packaging = packaging or Packaging()
    keys, outputs = (None if names is None else split_names(names) for names in (packaging.keys, packaging.outputs))
    every: dict[str, Options] = {
        "c": {
            "device": targets.device,
            "layout": targets.layout,
            "input_dtype": targets.input_dtype,
            "package": packaging.bundle,
        },
        "python": {"package": packaging.package or None},
        "sql": {
            "dialect": targets.dialect,
            "form": packaging.form,
            "table": packaging.table,
            "keys": keys,
            "where": packaging.where,
            "outputs": outputs,
            "stream": packaging.stream or None,
        },
    }
    given = {target: {name: value for name, value in every[target].items() if value is not None} for target in every}
    implied = [target for target in given if given[target]]
    named = [part.strip().lower() for each in targets.to or () for part in each.split(",")] or implied
    if unknown := [target for target in named if target not in TARGETS]:
        raise ValueError(f"--to takes {', '.join(TARGETS)}, not {unknown[0]!r}")
    if stray := [target for target in implied if target not in named]:
        raise ValueError(f"an option is for the {stray[0]} target, which --to does not name")
    return {target: given[target] for target in named}


def as_exported(target: str, options: Options) -> Options:
    """The options with which `compile` runs the code that `export` writes with ``options``."""
    from ..backends.sql.dialects import DEFAULT

    defaults: dict[str, Options] = {"c": {"layout": "exported"}, "sql": {"dialect": DEFAULT}}
    if options.get("layout") == "vector" and "device" not in options:
        options = {"input_dtype": "float64", **options}
    kept = {name: options[name] for name in ("device", "layout", "input_dtype", "dialect") if name in options}
    return defaults.get(target, {}) | {name: value for name, value in kept.items() if value != "auto"}
