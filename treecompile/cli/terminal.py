"""What the command prints. Results go to standard output; notes, errors and progress go to standard error."""

import json
import math
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from rich import box, progress
from rich.console import Console
from rich.table import Table
from rich.text import Text

# Control characters, and those that reorder or break a line.
_UNPRINTABLE = "\x00-\x09\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069"


class _Console(Console):
    def on_broken_pipe(self) -> None:
        raise BrokenPipeError


def _console(stderr: bool = False) -> Console:
    console = _Console(stderr=stderr, markup=False, emoji=False, highlight=False)
    if not console.is_terminal:
        # Nothing is wrapped for a pipe or a file.
        console.width = 2**20
    return console


def plain(text: object, style: str = "") -> Text:
    """Text that a terminal can only show: it is never markup, and its control characters are spelt out."""
    return Text(re.sub(f"[{_UNPRINTABLE}]", lambda match: ascii(match[0])[1:-1], str(text)), style)


def say(text: object = "", style: str = "") -> None:
    _console().print(plain(text, style))


def tell(kind: str, style: str, message: object) -> None:
    _console(stderr=True).print(plain(f"{kind}:", style), _one_line(message))


def note(messages: Iterable[str]) -> None:
    for message in messages:
        tell("Note", "yellow", message)


def table(header: Sequence[str], rows: Iterable[Sequence[object]], right: Sequence[int] = ()) -> None:
    """``right`` lists the columns that hold numbers."""
    grid = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, header_style="bold", border_style="dim")
    for index, title in enumerate(header):
        grid.add_column(_one_line(title), justify="right" if index in right else "left", overflow="fold")
    for row in rows:
        grid.add_row(*map(_one_line, row))
    _console().print(grid)


def print_json(document: Any) -> None:
    print(json.dumps(_jsonable(document), indent=2, allow_nan=False))


@contextmanager
def working(title: str, shown: bool = True) -> Iterator[Callable[[float | None], None]]:
    """Shows a bar on a terminal while the block runs. Yields a function that takes the share done, from 0 to 1."""
    console = _console(stderr=True)
    columns = (progress.TextColumn("{task.description}", markup=False), progress.BarColumn())
    clock = (progress.TaskProgressColumn(), progress.TimeElapsedColumn())
    disable = not (shown and console.is_terminal)
    with progress.Progress(
        *columns, *clock, console=console, transient=True, disable=disable, redirect_stdout=False
    ) as bar:
        task = bar.add_task(_one_line(title).plain, total=None)
        yield lambda share: None if share is None else bar.update(task, total=1, completed=min(share, 0.999))


def _one_line(text: object) -> Text:
    return text if isinstance(text, Text) else plain(str(text).replace("\n", "\\n"))


def _jsonable(value: Any) -> Any:
    if isinstance(value, dict):
        return {str(key): _jsonable(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_jsonable(item) for item in value]
    if hasattr(value, "tolist"):
        return _jsonable(value.tolist())
    if isinstance(value, float) and not math.isfinite(value):
        return None if math.isnan(value) else str(value)
    return value if value is None or isinstance(value, str | int | float) else str(value)


def byte_size(count: int) -> str:
    scale, unit = (2**20, "MB") if count >= 2**20 else (2**10, "KB")
    return f"{count / scale:,.1f} {unit}" if count >= 2**10 else f"{count} B"
