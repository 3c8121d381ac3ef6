"""Recognises a model file by its content, and reports a damaged one."""

import codecs
import json
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from ..model import InvalidModelError, Model, UnsupportedModelError, limits, storage
from .libraries import LIBRARIES, importer
from .naming import Categories

# Plain, or compressed in one of joblib's ways.
PICKLE_SIGNATURE = rb"\x80[\x02-\x05]|\x78[\x01\x5e\x9c\xda]|\x1f\x8b|BZh|\xfd7zXZ|\x5d\x00\x00|\x04\x22\x4d\x18"
ZIP_SIGNATURE = rb"PK\x03\x04"
_REFUSED = {
    PICKLE_SIGNATURE: (
        "a pickle, or is compressed like one. Opening a pickle can run any code: "
        "if you trust it, open it with joblib.load and pass the model"
    ),
    ZIP_SIGNATURE: "a zip archive. If it is a skops file, open it with skops.io.load and pass the model",
    rb"binf": "in XGBoost's retired binary format. Load it with XGBoost 2 and save it as JSON",
}


def read_file(source: str | os.PathLike, categories: Categories) -> Model:
    path = Path(source)
    limits.require_within(path.stat().st_size, limits.MAX_FILE_BYTES, "bytes in its file")
    with path.open("rb") as file:
        head = file.read(64)
        file.seek(0)
        for package, library in LIBRARIES.items():
            if library.signature and re.match(library.signature, head):
                with _reading(path, library.title):
                    return importer(package).read(file.read(), categories)
        if head.removeprefix(codecs.BOM_UTF8).lstrip().startswith(b"{"):
            return _read_json(path, file.read(), categories)
    for signature, reason in _REFUSED.items():
        if re.match(signature, head):
            raise UnsupportedModelError(f"{path} is {reason}")
    raise _no_model(path)


def _read_json(path: Path, content: bytes, categories: Categories) -> Model:
    with _reading(path, "JSON"):
        document = json.loads(content)
    if document.get("format") == storage.FORMAT:
        return storage.from_document(document)
    for package, library in LIBRARIES.items():
        if library.json_key in document:
            with _reading(path, library.title):
                return importer(package).read(document, categories)
    if "tree_info" in document:
        raise UnsupportedModelError(f"{path} is from LightGBM's dump_model, which alters thresholds. Use save_model")
    raise _no_model(path)


def _no_model(path: Path) -> InvalidModelError:
    titles = ", ".join(library.title for library in LIBRARIES.values() if library.signature)
    return InvalidModelError(f"{path} is no model file of treecompile, {titles}")


@contextmanager
def _reading(path: Path, title: str) -> Iterator[None]:
    """Readers take a file's structure on trust, and `Model` checks the result. A fault in either is the file's."""
    try:
        with np.errstate(all="ignore"):
            yield
    except UnsupportedModelError:
        raise
    except (LookupError, ValueError, TypeError, AttributeError, ArithmeticError, RecursionError) as error:
        cause = f"it lacks {error}" if isinstance(error, KeyError) else str(error)
        cause = cause.removeprefix("the model is damaged: ")
        raise InvalidModelError(f"{path} is a damaged or truncated {title} file: {cause:.300}") from error
