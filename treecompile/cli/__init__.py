"""The `treecompile` command. `app` declares the commands, and each has a module that is imported only when it runs."""

import io
import signal
import sys


def main() -> None:
    received: list[int] = []

    def stop(number: int, _: object) -> None:
        # An exception, unlike a signal's default, removes the drafts and scratch files on its way out.
        received.append(number)
        raise SystemExit(128 + number)

    for number in (signal.SIGINT, signal.SIGTERM):
        if signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, stop)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    try:
        from .app import run

        sys.exit(run(sys.argv[1:]))
    except Exception:
        # DuckDB raises an error of its own in place of that exception.
        if not received:
            raise
        sys.exit(128 + received[0])
