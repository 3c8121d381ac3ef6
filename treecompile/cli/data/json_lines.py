"""JSON Lines: one object a line."""

import json
from itertools import islice
from typing import TextIO

import duckdb

from ..options import Reading
from .cells import tidy
from .database import Database, cause_of, file_literal, literal
from .files import TextFile


class JsonLinesFile(TextFile):
    """The columns are the keys that the first batch has. A row that lacks one has a gap there."""

    def __init__(self, database: Database, title: str, reading: Reading, text: TextIO, length: int | None) -> None:
        super().__init__(database, title, reading, text, length)
        self.pending = self.read_lines(0).removeprefix("\ufeff")
        self._keys: list[str] = []

    def load(self, size: float) -> bool:
        with self.open_copy("w") as copy:
            copy.writelines(self.blocks(size))
        if self.lines_read == self.lines_before:
            return False
        objects = f"read_ndjson_objects({file_literal(self.copy)}, hive_partitioning = false)"
        try:
            if self.database.value(f"SELECT count(*) FROM {objects} WHERE NOT starts_with(json, '{{')"):
                raise self._fault("a line holds no object")
        except duckdb.InvalidInputException as error:
            raise self._fault(cause_of(error)) from None
        self._keys = self._keys or self._find_keys(objects)
        self.names = [tidy(key) for key in self._keys]
        pointers = ", ".join(literal("/" + key.replace("~", "~0").replace("/", "~1")) for key in self._keys)
        columns = ", ".join(f"cells[{index + 1}] AS c{index}" for index in range(len(self._keys)))
        self.database.run(
            f"CREATE OR REPLACE TABLE batch AS SELECT {columns} "
            f"FROM (SELECT json_extract_string(json, [{pointers}]) AS cells FROM {objects})"
        )
        return True

    def place(self, row: int) -> str:
        with self.open_copy() as lines:
            return self.line(next(islice((index for index, line in enumerate(lines) if line.strip()), row, None)))

    def _find_keys(self, objects: str) -> list[str]:
        """In the order of the row that has the most."""
        query = f"SELECT DISTINCT json_keys(json) AS keys FROM {objects} ORDER BY len(keys) DESC, keys"
        found = list(dict.fromkeys(key for (keys,) in self.database.run(query).fetchall() for key in keys))
        if not found:
            raise ValueError(f"{self.title} has no rows of data")
        return found

    def _fault(self, otherwise: str) -> ValueError:
        with self.open_copy() as lines:
            for index, line in enumerate(lines):
                try:
                    cause = "" if not line.strip() or isinstance(json.loads(line), dict) else "it is no object"
                except (ValueError, RecursionError) as error:
                    cause = getattr(error, "msg", str(error))
                if cause:
                    return ValueError(f"{self.line(index)}: JSON Lines has one whole object on each line ({cause})")
        return ValueError(f"{self.title}: {otherwise}")
