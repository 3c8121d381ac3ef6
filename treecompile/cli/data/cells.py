"""What the text of a cell means: nothing, a number or a name."""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass

_MISSING = frozenset({"na", "n/a", "#n/a", "<na>", "nan", "null", "\\n", "?"})
# Among names, these may well be categories.
_MISSING_AMONG_NUMBERS = _MISSING | {"none", "n.a.", "-", "--", "\N{EN DASH}", "\N{EM DASH}", "."}
TRUTH = {"false": 0.0, "true": 1.0}

_GROUP_MARKS = " '\N{RIGHT SINGLE QUOTATION MARK}"
_OTHER_MARK = {".": ",", ",": "."}
# For each decimal mark. Thousands come in threes, or in twos and a last three as in India.
_NUMBER = {
    mark: re.compile(
        rf"[-+]?(?=\{mark}?\d)(\d*|[1-9]\d{{0,2}}(?P<group>[{other}{_GROUP_MARKS}])"
        rf"((\d{{3}}(?P=group))*|(\d\d(?P=group))*)\d{{3}})(\{mark}\d*)?([eE][-+]?\d+)?",
        re.ASCII,
    )
    for mark, other in _OTHER_MARK.items()
}


def tidy(text: str) -> str:
    """Text without the differences that nobody can see: padding, and how its accents are stored."""
    return unicodedata.normalize("NFC", text.strip())


def gist(text: str) -> str:
    """What is left of a name without its case, width, spacing and punctuation."""
    folded = unicodedata.normalize("NFKC", text).casefold()
    return re.sub(r"[\s_.,;:()\[\]'\"]+|(?<=\w)-(?=\w)", "", folded) or folded


def readings(text: str) -> dict[str, float]:
    """The number that ``text`` spells, for each decimal mark with which it spells one."""
    plain = unicodedata.normalize("NFKC", text) if not re.search("[²³¹⁰-₟]", text) else text
    plain = plain.strip().replace("\N{MINUS SIGN}", "-")
    return {
        mark: float(re.sub(f"[{_OTHER_MARK[mark]}{_GROUP_MARKS}]", "", plain).replace(",", "."))
        for mark, pattern in _NUMBER.items()
        if pattern.fullmatch(plain)
    }


def decimal_mark(cells: Iterable[str]) -> str | None:
    """The mark that most cells require. None if no cell tells, as 12 and 1,234 do not."""
    told = [next(iter(found)) for cell in set(cells) if len(found := readings(cell)) == 1]
    return max(".,", key=told.count) if told else None


@dataclass(frozen=True)
class Spelling:
    """How one file writes its numbers and its gaps."""

    decimal: str | None = "."
    # Whether 1.234 can be read without knowing the decimal mark.
    trusts_points: bool = True
    # The user's own spellings of a gap, in place of the usual ones.
    missing: tuple[str, ...] = ()

    def is_missing(self, text: str, among_numbers: bool = False) -> bool:
        text = tidy(text)
        if self.missing or not text:
            return not text or text in self.missing
        return text.casefold() in (_MISSING_AMONG_NUMBERS if among_numbers else _MISSING)

    def number(self, text: str) -> float | None:
        """None if the text is no number, or could be two different ones."""
        found = readings(text)
        if self.decimal:
            return found.get(self.decimal)
        return next(iter(found.values())) if len(set(found.values())) == 1 else None
