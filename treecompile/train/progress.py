"""A progress bar for long fits."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any


@contextmanager
def progress(estimator: Any, total: int) -> Iterator[Callable[[int], None]]:
    """Gives a function that counts finished steps, which a ``verbose`` estimator shows on standard error."""
    if not estimator.verbose:
        yield lambda steps: None
        return
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    columns, console = (*Progress.get_default_columns(), MofNCompleteColumn()), Console(stderr=True)
    # On a terminal the bar vanishes when done. A log keeps its last state.
    with Progress(*columns, console=console, transient=console.is_terminal) as bar:
        task = bar.add_task(type(estimator).__name__, total=total)
        yield lambda steps: bar.advance(task, steps)
