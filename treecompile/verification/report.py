"""The result of a verification."""

from dataclasses import asdict, dataclass
from typing import Any

from .mismatch import Mismatch
from .probes import Coverage

REFERENCE = "NumPy reference"

_OUTPUT_NAMES = {"leaves": "leaf ids", "raw": "raw scores", "proba": "probabilities", "prediction": "predictions"}
_INPUTS_SHOWN = 20


@dataclass(frozen=True)
class Check:
    """One target's result. ``skipped`` says why it could not be run here."""

    target: str
    mismatch: Mismatch | None = None
    skipped: str | None = None

    @property
    def ok(self) -> bool:
        return self.mismatch is None and self.skipped is None


@dataclass(frozen=True, repr=False)
class Report:
    """``ok`` means that nothing broke the contract, and that every named target ran, or some if none was named."""

    against: str
    checks: tuple[Check, ...]
    coverage: Coverage
    given_rows: int = 0
    # Given rows that the source does not accept, for which there is nothing to compare.
    refused_rows: int = 0
    targets_named: bool = False

    @property
    def ok(self) -> bool:
        ran = [check.skipped is None for check in self.checks if check.target != REFERENCE]
        return (all(ran) if self.targets_named else any(ran)) and not any(check.mismatch for check in self.checks)

    def __bool__(self) -> bool:
        return self.ok

    def to_dict(self) -> dict[str, Any]:
        checks = [{**asdict(check), "ok": check.ok} for check in self.checks]
        return {"ok": self.ok, **asdict(self), "checks": checks}

    def __repr__(self) -> str:
        width = max(len(check.target) for check in self.checks)
        lines = [self._verdict(), *(f"  {check.target:{width}}  {_result(check)}" for check in self.checks)]
        return "\n".join([*lines, *self._coverage_lines()])

    def _verdict(self) -> str:
        if any(check.mismatch for check in self.checks):
            return f"MISMATCH against {self.against}"
        if self.ok:
            return f"Verified against {self.against}"
        return f"NOT VERIFIED: {', '.join(check.target for check in self.checks if check.skipped)} could not be run"

    def _coverage_lines(self) -> list[str]:
        coverage = self.coverage
        given = f"{self.given_rows:,} given and " if self.given_rows else ""
        unreachable = f" ({coverage.unreachable:,} cannot be reached)" if coverage.unreachable else ""
        lines = [
            f"Ran {given}{coverage.rows:,} built rows, which reach {coverage.leaves_reached:,} of {coverage.leaves:,} "
            f"leaves{unreachable} and probe {coverage.splits_probed:,} of {coverage.splits:,} splits."
        ]
        if coverage.sampled:
            lines.append("The model is large, so its nodes were sampled; a higher max_rows probes more of them.")
        if self.refused_rows:
            lines.append(f"Left out {self.refused_rows:,} given rows that the source model does not accept.")
        return lines


def _result(check: Check) -> str:
    if (found := check.mismatch) is None:
        return "ok" if check.skipped is None else f"not run: {check.skipped}"
    place = "" if found.node is None else f", at node {found.node} of tree {found.tree}"
    inputs = dict(list(found.inputs.items())[:_INPUTS_SHOWN])
    return (
        f"{_OUTPUT_NAMES[found.output]} differ on {found.rows_differing:,} rows\n"
        f"    first on {'given' if found.given else 'built'} row {found.row}{place}: "
        f"expected {found.expected!r}, got {found.got!r}\n"
        f"    {inputs!r}{' ...' * (len(inputs) < len(found.inputs))}"
    )
