"""Write result files: whole or not at all, and never over the store or one of its sources."""

from __future__ import annotations

import hashlib
import os
from collections.abc import Iterable
from pathlib import Path

from evipath.errors import InputError
from evipath.graph.opening import is_url
from evipath.graph.store import Store

# How our own files begin. One of these may be replaced even where it lies among the sources.
OWN_BEGINNINGS = (
    b"id,label,confidence",
    b"id,stored,predicted,confidence",
    b"<!doctype html><!-- evipath -->",
)


def source_marks(sources: Iterable[object]) -> list[str]:
    """Digests of the sources' locations: a store that is passed on gives no path away."""
    places = [source for source in sources if isinstance(source, str | os.PathLike)]
    return [_digest(str(place)) if is_url(place) else _mark(Path(place)) for place in places]


class Outputs:
    def __init__(self, store: Store):
        self._store = store

    def check(self, path: str | os.PathLike[str]) -> Path:
        """The real location of an output, once it is known to be safe."""
        target = Path(path).expanduser().resolve()
        if not target.parent.is_dir() or target.is_dir():
            raise InputError(f"cannot write {path}: name a file in a folder that exists")
        if target in [file.resolve() for file in self._store.files()]:
            raise InputError(f"{path} is the store itself; name another file")
        if target.is_file() and target.stat().st_size:
            with target.open("rb") as file:
                head = file.read(64)
            if head.startswith(b"SQLite format 3"):
                raise InputError(f"{path} is a store or another database; name another file")
            sources = set(self._store.settings().get("sources", ()))
            in_a_source = any(_mark(folder) in sources for folder in target.parents)
            if _mark(target) in sources or (in_a_source and not head.startswith(OWN_BEGINNINGS)):
                raise InputError(f"{path} is an input of this store; name another file")
        return target

    def write(self, path: str | os.PathLike[str], text: str) -> None:
        if Path(path).exists() and not Path(path).is_file() and not Path(path).is_dir():
            Path(path).write_bytes(text.encode())  # a pipe or a device cannot be renamed over
            return
        target = self.check(path)
        aside = target.with_name(f".{target.name}.{os.getpid()}.part")
        try:
            aside.write_bytes(text.encode())
            aside.replace(target)
        except OSError as error:
            raise InputError(f"cannot write {path}: {error.strerror}") from error
        finally:
            aside.unlink(missing_ok=True)


def _mark(path: Path) -> str:
    return _digest(path.expanduser().resolve())


def _digest(place: str | Path) -> str:
    return hashlib.sha256(os.fsencode(place)).hexdigest()[:16]
