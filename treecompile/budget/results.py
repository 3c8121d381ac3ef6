"""The models that a search has tried, and the best of them."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from .. import api
from ..backends.code import Code
from ..model import Model


@dataclass(frozen=True)
class Candidate:
    """A fitted model, the flash that its predict function takes in ``layout``, and its score on held-out rows."""

    estimator: Any = field(repr=False)
    model: Model = field(repr=False)
    family: str
    description: str
    layout: str
    flash: int
    score: float


@dataclass(frozen=True, repr=False)
class Budget:
    """All the models that `fit_to_budget` tried, of which some may be over the limit ``flash``."""

    candidates: tuple[Candidate, ...]
    device: str
    input_dtype: np.dtype
    flash: int
    metric: str

    @property
    def best(self) -> Candidate:
        """The smallest of those that fit and score highest."""
        fitting = [candidate for candidate in self.candidates if candidate.flash <= self.flash]
        return max(fitting, key=lambda candidate: (candidate.score, -candidate.flash))

    def __repr__(self) -> str:
        best = self.best
        return (
            f"{best.description}: {self.metric} {best.score:.4f} on held-out rows, in {best.flash:,} of {self.flash:,} "
            f"bytes on {self.device} ({best.layout} layout, best of {len(self.candidates)} models)"
        )

    def to_model(self) -> Model:
        return self.best.model

    def export(self, *, name: str = "model", package: str | None = None) -> Code:
        """The best model's C, just as it was measured."""
        layout, dtype = self.best.layout, self.input_dtype
        return api.export(self, name=name, device=self.device, layout=layout, input_dtype=dtype, package=package)

    def plot(self, ax: Any = None) -> Any:
        """Draws score against bytes, on ``ax`` if given, and returns the matplotlib figure."""
        from ..explain import canvas, colours

        ax, best = canvas.axes(ax), self.best
        for position, family in enumerate(dict.fromkeys(candidate.family for candidate in self.candidates)):
            points = [(candidate.flash, candidate.score) for candidate in self.candidates if candidate.family == family]
            ax.scatter(*zip(*points, strict=True), color=colours.class_colour(position), s=22, label=family)
        ax.scatter(best.flash, best.score, s=150, facecolors="none", edgecolors=colours.INK, label=best.description)
        ax.axvline(self.flash, color=colours.MUTED, linestyle="--", label=f"Limit: {self.flash:,} bytes")
        ax.set(xscale="log", xlabel=f"Bytes of flash on {self.device}", ylabel=f"Held-out {self.metric}")
        ax.legend(frameon=False, loc="upper left")
        return canvas.finish(ax).figure
