"""What the formats share: a file that is read a batch at a time."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Literal, TextIO

from ..options import Reading
from ..outputs import naming
from .batch import Batch
from .cells import Spelling
from .database import Database

# Text is copied this many characters at a time.
_BLOCK = 2**22


class DataFile(ABC):
    """``title`` names the file in messages, and ``notes`` collects what the user should know of how it was read."""

    names: list[str]

    def __init__(self, database: Database, title: str, reading: Reading) -> None:
        self.database, self.title, self.reading = database, title, reading
        self.spelling = Spelling(reading.decimal or ".", reading.decimal != ",", tuple(reading.missing or ()))
        self.notes: list[str] = []
        self.rows_read = 0

    def batches(self, size: float) -> Iterator[Batch]:
        """The rows, in batches of about ``size`` bytes."""
        while self.load(size):
            batch = Batch(self.database, self.names, self.spelling, self.place)
            if count := batch.n_rows:
                yield batch
            self.rows_read += count

    def whole(self) -> Batch:
        batch = next(self.batches(float("inf")), None)
        if batch is None:
            raise ValueError(f"{self.title} has no rows of data")
        return batch

    def all_notes(self) -> list[str]:
        return self.notes

    def place(self, row: int) -> str:
        """Where a row of the current batch is."""
        return f"{self.title}, row {self.rows_read + row + 1}"

    @abstractmethod
    def load(self, size: float) -> bool:
        """Puts the next rows in the table ``batch``. False at the end of the file."""

    @abstractmethod
    def share_read(self) -> float | None:
        """From 0 to 1, or None if the file's length is unknown."""


class TextFile(DataFile):
    """DuckDB parses a scratch copy of each batch's lines, so any encoding, line end or pipe reads the same way."""

    def __init__(self, database: Database, title: str, reading: Reading, text: TextIO, length: int | None) -> None:
        super().__init__(database, title, reading)
        self._text, self._length, self._characters_read = text, length, 0
        self.copy = database.scratch / "batch.txt"
        # Text that was read to find the columns, and is still to be loaded.
        self.pending = ""
        # The number of lines before the current batch, and before the next.
        self.lines_before = self.lines_read = 0

    def share_read(self) -> float | None:
        return min(1.0, self._characters_read / self._length) if self._length else None

    def read_lines(self, size: int) -> str:
        """Whole lines: at least ``size`` characters, unless the file ends."""
        text = self._text.read(size) + self._text.readline()
        self._characters_read += len(text)
        return text + "\n" if text and not text.endswith("\n") else text

    def blocks(self, size: float) -> Iterator[str]:
        """The text of the next batch."""
        self.lines_before = self.lines_read
        block, self.pending = self.pending + self.read_lines(int(min(size, _BLOCK))), ""
        while block:
            self.lines_read += block.count("\n")
            yield block
            size -= len(block)
            block = self.read_lines(int(min(size, _BLOCK))) if size > 0 else ""

    @contextmanager
    def open_copy(self, mode: Literal["r", "w"] = "r") -> Iterator[TextIO]:
        with naming(self.database.scratch), self.copy.open(mode, encoding="utf-8", newline="\n") as file:
            yield file

    def line(self, index: int) -> str:
        """Where a line of the current batch is."""
        return f"{self.title}, line {self.lines_before + index + 1}"
