"""How a command ends: its exit code, and one line for an error that the user can put right."""

import os
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from enum import IntEnum
from typing import Any

import typer


class Status(IntEnum):
    MISMATCH = 1
    BAD_INPUT = 2
    # A target or a feature needs a program or a package that is not installed.
    UNAVAILABLE = 3
    # The disk or the memory is full, or the system refused something else.
    SYSTEM = 4
    CLOSED_PIPE = 141


_WRONG_PATH = (FileNotFoundError, FileExistsError, IsADirectoryError, NotADirectoryError)


@contextmanager
def reporting() -> Iterator[None]:
    """Turns warnings into notes, and errors into a line and an exit code. A bug keeps its traceback."""
    try:
        with warnings.catch_warnings():
            warnings.showwarning = _show_warning
            yield
        sys.stdout.flush()
    except Exception as error:
        if (ending := _ending(error)) is None:
            raise
        status, message = ending
        _drop_unwritable_output()
        if message:
            print_error(message)
        raise typer.Exit(status) from None


def print_error(message: str) -> None:
    from .terminal import tell

    tell("Error", "bold red", " ".join(message.splitlines()))


def _ending(error: Exception) -> tuple[int, str] | None:
    if isinstance(error.__cause__, SystemExit):
        # A signal arrived while an extension module was being imported.
        return None
    if isinstance(error, BrokenPipeError):
        return Status.CLOSED_PIPE, ""
    if isinstance(error, OSError):
        message = ": ".join(str(part) for part in (error.filename, error.strerror or error) if part)
        return Status.BAD_INPUT if isinstance(error, _WRONG_PATH) else Status.SYSTEM, message
    if isinstance(error, MemoryError):
        return Status.SYSTEM, "there is not enough memory"
    from ..model import TargetUnavailableError

    if isinstance(error, TargetUnavailableError | ImportError):
        return Status.UNAVAILABLE, str(error)
    return (Status.BAD_INPUT, str(error)) if isinstance(error, ValueError) else None


def _show_warning(message: Any, *_: Any, **__: Any) -> None:
    from .terminal import note

    note([" ".join(str(message).split())])


def _drop_unwritable_output() -> None:
    """Python would try again to write it on exit, and complain."""
    try:
        sys.stdout.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
