"""Writes files whole or not at all, and never over an input."""

import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from ..model.files import replacing
from .options import STANDARD_STREAM


def refuse_inputs(outputs: Iterable[Path | None], inputs: Iterable[Path | None]) -> None:
    read = [path for path in inputs if path and path.is_file()]
    for output in outputs:
        if output and output.exists() and any(map(output.samefile, read)):
            raise ValueError(f"{output} is an input of this command, and will not be overwritten. Choose another -o")


@contextmanager
def writing(path: Path | None) -> Iterator[BinaryIO]:
    """A file, or standard output."""
    if path is None or path == STANDARD_STREAM:
        yield sys.stdout.buffer
    elif path.exists() and not path.is_file():
        # A device or a named pipe must not be replaced.
        with path.open("wb") as stream:
            yield stream
    else:
        with naming(path), replacing(path) as draft, draft.open("wb") as stream:
            yield stream


@contextmanager
def naming(path: Path) -> Iterator[None]:
    """Makes an error in writing a draft name the file or the folder that the user asked for."""
    try:
        yield
    except OSError as error:
        if error.filename is None or Path(error.filename).name.startswith("."):
            error.filename = str(path)
        raise
