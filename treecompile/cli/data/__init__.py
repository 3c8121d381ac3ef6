"""Reads data files as people save them. `training` decides what each column is, and `inputs` asks a model."""

import gzip
import io
import sys
import zlib
from collections.abc import Collection, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

from ..options import STANDARD_STREAM, Reading
from .database import Database, scratch_database
from .delimited import DelimitedFile
from .files import DataFile
from .json_lines import JsonLinesFile
from .parquet import ParquetFile

__all__ = ["DataFile", "format_of", "open_data"]

_FORMATS = {
    **dict.fromkeys([".tsv", ".tab"], "tsv"),
    **dict.fromkeys([".parquet", ".pq"], "parquet"),
    **dict.fromkeys([".jsonl", ".ndjson", ".json"], "jsonl"),
    **dict.fromkeys([".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"], "xlsx"),
}


def format_of(path: Path) -> str:
    return _FORMATS.get(Path(path.name.lower().removesuffix(".gz")).suffix, "csv")


@contextmanager
def open_data(path: Path, reading: Reading, wanted: Collection[str]) -> Iterator[DataFile]:
    """``wanted`` are names of columns that the file should have."""
    title = "standard input" if path == STANDARD_STREAM else str(path)
    with ExitStack() as stack:
        raw = sys.stdin.buffer if path == STANDARD_STREAM else stack.enter_context(path.open("rb"))
        try:
            yield _open(stack.enter_context(scratch_database()), title, reading, path, raw, wanted)
        except UnicodeError as error:
            if isinstance(error, UnicodeEncodeError):
                raise
            raise ValueError(
                f"{title} is not {reading.encoding} text. Save it as UTF-8, or name its encoding: --encoding cp1252 "
                "(Western Windows), utf-16 (Excel's Unicode text), cp949 (Korean), cp932 (Japanese), gb18030 (Chinese) "
                "or another. If it is no text at all, see --format"
            ) from None
        except (EOFError, zlib.error, gzip.BadGzipFile) as error:
            raise ValueError(f"{title} is a damaged gzip file: {error}") from None


def _open(database: Database, title: str, reading: Reading, path: Path, raw: Any, wanted: Collection[str]) -> DataFile:
    kind = reading.format or format_of(path)
    if kind in ("parquet", "xlsx") and not (path != STANDARD_STREAM and path.is_file()):
        raise ValueError(f"{kind} cannot be read from a pipe: give the path of a file")
    if kind == "parquet":
        return ParquetFile(database, title, reading, path)
    if kind == "xlsx":
        from .workbook import open_workbook

        return open_workbook(database, title, reading, raw, wanted)
    compressed = path.suffix.lower() == ".gz"
    length = path.stat().st_size if path.is_file() and not compressed else None
    text = io.TextIOWrapper(gzip.GzipFile(fileobj=raw) if compressed else raw, encoding=reading.encoding)
    if kind == "jsonl":
        return JsonLinesFile(database, title, reading, text, length)
    return DelimitedFile(database, title, reading, text, length, wanted)
