"""Finds columns by name."""

import difflib
from collections import defaultdict
from collections.abc import Iterable, Sequence

from ...model.wording import listed, quoted
from .cells import gist, tidy


class Header:
    """A name matches exactly if it can, and else whatever its case, spacing and punctuation."""

    def __init__(self, title: str, names: Sequence[str]) -> None:
        self.title, self.names = title, names
        self._exact: dict[str, list[int]] = defaultdict(list)
        self._loose: dict[str, list[int]] = defaultdict(list)
        for index, name in enumerate(names):
            self._exact[name].append(index)
            self._loose[gist(name)].append(index)

    def find(self, name: str, taken: frozenset[str] = frozenset()) -> int | None:
        """``taken`` are names that mean other columns, and so are no loose spelling of this one."""
        loose = [index for index in self._loose.get(gist(name), []) if self.names[index] not in taken]
        found = self._exact.get(tidy(name)) or loose
        if len(found) > 1:
            places = " and ".join(str(index + 1) for index in found)
            raise ValueError(f"{self.title} has more than one column named {quoted(name)} (columns {places})")
        return found[0] if found else None

    def require(self, name: str) -> int:
        if (index := self.find(name)) is None:
            raise self.lacks([name])
        return index

    def select(self, given: Iterable[str] | None) -> list[int]:
        """The columns of a repeatable option, each of whose values is one name, or several with commas between."""
        parts = [part for value in given or () for part in ([value] if value in self._exact else value.split(","))]
        return list(dict.fromkeys(map(self.require, parts)))

    def lacks(self, names: Sequence[str]) -> ValueError:
        close = difflib.get_close_matches(names[0], self.names, n=1, cutoff=0.7) if len(names) == 1 else []
        advice = f"Did you mean {quoted(close[0])}?" if close else f"It has {listed(self.names)}"
        return ValueError(f"{self.title} has no column{'s' * (len(names) > 1)} {listed(names)}. {advice}")
