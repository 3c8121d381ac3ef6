"""The user's private store of built libraries.

A library is named by its key and by the digest of its bytes, and arrives by a rename. So a reader never takes a
partial or damaged one, and processes need no lock.
"""

import hashlib
import os
import shutil
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import platformdirs

from ...model.files import replacing

MAX_BYTES = 256 * 2**20

_SUFFIX = ".dll" if os.name == "nt" else ".so"
_ABANDONED_SECONDS = 24 * 3600


@contextmanager
def cached_build(key: str, build: Callable[[Path], None]) -> Iterator[Path]:
    """Yields the library for ``key``. If it is not stored, ``build`` makes it at a path in an empty folder."""
    folder = _private_folder()
    for library in folder.glob(f"{key}-*{_SUFFIX}") if folder else ():
        if _is_whole(library):
            with suppress(OSError):
                library.touch()
            yield library
            return
    with tempfile.TemporaryDirectory(prefix="treecompile-", ignore_cleanup_errors=True) as scratch:
        built = Path(scratch, key + _SUFFIX)
        build(built)
        if folder:
            # A full or read-only cache only costs the next build its time.
            with suppress(OSError):
                with replacing(stored := folder / f"{key}-{_digest(built)}{_SUFFIX}") as draft:
                    shutil.copy(built, draft)
                _trim(folder)
                # Many servers let no code run from the temporary folder.
                built = stored.resolve(strict=True)
        yield built


def _private_folder() -> Path | None:
    """The cache, unless it cannot be made or someone else could put code in it."""
    folder = Path(os.environ.get("TREECOMPILE_CACHE") or platformdirs.user_cache_path("treecompile"), "libraries")
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        status = folder.stat()
    except OSError:
        return None
    return folder if os.name == "nt" or (status.st_uid == os.getuid() and not status.st_mode & 0o022) else None


def _digest(library: Path) -> str:
    return hashlib.sha256(library.read_bytes()).hexdigest()[:32]


def _is_whole(library: Path) -> bool:
    try:
        return library.stem.endswith(_digest(library))
    except OSError:
        return False


def _trim(folder: Path) -> None:
    """Keeps the most recently used libraries that fit, and clears away the drafts of killed processes."""
    total = 0
    for status, path in sorted(((path.stat(), path) for path in folder.iterdir()), key=lambda pair: -pair[0].st_mtime):
        total += status.st_size
        if total > MAX_BYTES or (path.name.startswith(".") and time.time() - status.st_mtime > _ABANDONED_SECONDS):
            path.unlink(missing_ok=True)
