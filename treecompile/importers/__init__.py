"""From any source to a `Model`. `libraries` lists the modules that read each library's objects and files."""

import io
import os
import warnings
from collections.abc import Sequence
from contextlib import redirect_stdout
from typing import Any

import numpy as np

from ..model import Model, Output, Rows
from .files import read_file
from .libraries import convert, importer_of, is_foreign
from .naming import Categories, with_categories


def load(source: Any, *, feature_names: Sequence[str] | None = None, categories: Categories | None = None) -> Model:
    """`treecompile.load`, without its check of untested releases."""
    if any(isinstance(names, str) for names in (feature_names, *(categories or {}).values())):
        raise TypeError("feature_names and each entry of categories must be a list of names, not one string")
    names = [] if feature_names is None else list(feature_names)
    given = {names.index(key) if key in names else key: list(listed) for key, listed in (categories or {}).items()}
    model = read_file(source, given) if isinstance(source, str | os.PathLike) else convert(source, given)
    model = with_categories(model, given)
    return model if feature_names is None else model.renamed(names)


def source_answers(source: Any, model: Model, rows: Rows) -> dict[Output, Any] | None:
    """What the source's own library says about ``rows``, in its own shapes. None if only treecompile can run it."""
    if not is_foreign(source):
        return None
    with warnings.catch_warnings(action="ignore"), np.errstate(all="ignore"), redirect_stdout(io.StringIO()):
        importer = importer_of(source)
        answers = importer.ask(source, importer.feed(source, rows))
    return {output: answer for output, answer in answers.items() if output in model.widths}
