"""Generated files."""

from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

from ..model.files import replacing


@dataclass(frozen=True, repr=False)
class Code:
    """``files`` maps relative paths to their text. ``notes`` say what a user must do before they run."""

    files: dict[str, str]
    notes: tuple[str, ...] = ()

    def __repr__(self) -> str:
        return f"<Code: {', '.join(self.files)}>"

    def write(self, folder: str | Path) -> list[Path]:
        """Writes the files under ``folder``, and returns their paths. None is replaced until all are on disk."""
        paths = [Path(folder, name) for name in self.files]
        with ExitStack() as stack:
            for path, text in zip(paths, self.files.values(), strict=True):
                stack.enter_context(replacing(path)).write_text(text, encoding="utf-8", newline="\n")
        return paths
