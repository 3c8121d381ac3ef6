"""From any source to any target."""

from collections.abc import Callable, Iterable, Sequence
from inspect import signature
from numbers import Integral
from typing import TYPE_CHECKING, Any

from numpy.typing import DTypeLike

from . import importers
from .backends import backend
from .backends.code import Code
from .backends.names import check_name
from .importers.libraries import is_foreign, untested_releases
from .importers.naming import Categories
from .model import Model, Predictor

if TYPE_CHECKING:
    from .backends.c.size import Size


def load(source: Any, *, feature_names: Sequence[str] | None = None, categories: Categories | None = None) -> Model:
    """The IR of a fitted estimator, a pipeline, a booster, or the model file at a path.

    ``feature_names`` renames the inputs. ``categories`` maps an input's name or position to the names of its
    categories, for a source that kept only their codes (list them in the order of those) or their hashes.
    """
    model = importers.load(source, feature_names=feature_names, categories=categories)
    # A release can change how a model predicts without changing what it stores.
    if is_foreign(source) and (releases := untested_releases()):
        from .verification import require_agreement

        require_agreement(source, model, " and ".join(releases))
    return model


def compile(
    source: Any, target: str = "c", *, threads: int | None = None, contributions: bool = False, **options: Any
) -> Predictor:
    """Generates code for a model, and returns an object whose prediction methods run that code.

    ``source`` is anything that `load` takes. ``target`` is "c", "python" or "sql", and ``options`` are that target's.
    ``threads`` is the most that a call may start; by default, C uses every core on a large batch. With
    ``contributions``, the prediction is each input's share of the raw score, followed by the base score.
    """
    if threads is not None and (not isinstance(threads, Integral) or threads < 1):
        raise ValueError(f"threads must be a positive whole number, or None for all cores, not {threads!r}")
    if target == "c":
        options["threads"] = threads
    return _call(backend(target).compile, target, model_to_generate(source, contributions), options)


def export(
    source: Any,
    target: str = "c",
    *,
    name: str = "model",
    threads: int | None = None,
    contributions: bool = False,
    **options: Any,
) -> Code:
    """Generates standalone code for a model. ``name`` names the files and prefixes what they define.

    It takes the options of `compile` too. Exported code starts no threads, whatever ``threads`` is.
    """
    return _call(
        backend(target).export, target, model_to_generate(source, contributions), {"name": check_name(name), **options}
    )


def model_to_generate(source: Any, contributions: bool) -> Model:
    if not contributions:
        return load(source)
    from .explain import contributions_model

    return contributions_model(load(source))


def _call(function: Callable[..., Any], target: str, model: Model, options: dict[str, Any]) -> Any:
    known = list(signature(function).parameters)[1:]
    if unknown := [name for name in options if name not in known]:
        listed = ", ".join(known) or "none"
        raise TypeError(f"{function.__name__} has no option {unknown[0]!r} for the target {target!r}; it has {listed}")
    return function(model, **options)


def measure_size(
    source: Any,
    *,
    device: str,
    X: Any = None,
    input_dtype: DTypeLike | None = None,
    layouts: Iterable[str] = ("ifelse", "table"),
) -> list["Size"]:
    """Builds each layout's predict function for a device, and runs it there on up to 2,000 rows of ``X``.

    Without ``X``, the rows are made from the model's own cuts.
    """
    from .backends.c.program import Program
    from .backends.c.size import measure

    model = load(source)
    return [measure(Program.of(model, "model", layout, device, input_dtype), X) for layout in layouts]
