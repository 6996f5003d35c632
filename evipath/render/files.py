"""Write result files: whole or not at all, and never over the store or one of its sources."""

from __future__ import annotations

import os
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import NamedTuple

from evipath.render.formats import is_device
from evipath.support.errors import InputError
from evipath.support.marks import SQLITE_FILE, is_own_file, mark_of


class Outputs(NamedTuple):
    """What no output may replace."""

    store_files: Sequence[Path] = ()
    sources: Collection[str] = ()
    """The marks of the files and folders that the store was loaded from."""

    def check(self, path: str | os.PathLike[str]) -> Path:
        """The real location of an output, once it is known to be safe."""
        if is_device(path):
            return Path(path)
        target = Path(path).expanduser().resolve()
        if not target.parent.is_dir() or target.is_dir():
            raise InputError(f"cannot write {path}: name a file in a folder that exists")
        if target in [file.resolve() for file in self.store_files]:
            raise InputError(f"{path} is the store itself; name another file")
        if target.is_file() and target.stat().st_size:
            with target.open("rb") as file:
                head = file.read(len(SQLITE_FILE))
            if head.startswith(SQLITE_FILE):
                raise InputError(f"{path} is a store or another database; name another file")
            # One of our own files may be replaced even where it lies among the sources.
            in_a_source = any(mark_of(folder) in self.sources for folder in target.parents)
            if mark_of(target) in self.sources or (in_a_source and not is_own_file(target)):
                raise InputError(f"{path} is an input of this store; name another file")
        return target

    def write(self, path: str | os.PathLike[str], content: str | bytes) -> None:
        data = content.encode(errors="replace") if isinstance(content, str) else content
        if is_device(path):
            Path(path).write_bytes(data)  # a pipe or a device cannot be renamed over
            return
        target = self.check(path)
        aside = target.with_name(f".{target.name}.{os.getpid()}.part")
        try:
            aside.write_bytes(data)
            aside.replace(target)
        except OSError as error:
            raise InputError(f"cannot write {path}: {error.strerror}") from error
        finally:
            aside.unlink(missing_ok=True)
