"""Files that come from the browser and go to it. No name of theirs is a path on the server."""

from __future__ import annotations

import re
import shutil
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from fastapi import UploadFile

from evipath.collection import Collection
from evipath.serve.app.overview import FORMATS
from evipath.support.errors import EvipathError, InputError

NAME_BYTES = 200


def load_uploads(papers: Collection, files: Sequence[UploadFile], skip_bad: bool) -> str:
    """Load them as one step, and give the report."""
    with TemporaryDirectory() as temporary:
        folder = Path(temporary).resolve()

        def plain(text: object) -> str:
            return re.sub(rf"{re.escape(str(folder))}([/\\]\d+)?[/\\]?", "", str(text))

        paths = []
        for number, file in enumerate(files):
            # Two exports often have one name, and so each gets a folder.
            paths.append(path := folder / str(number) / _safe_name(file.filename or ""))
            path.parent.mkdir()
            with path.open("wb") as copy:
                shutil.copyfileobj(file.file, copy)
        try:
            return plain(papers.load(*paths, skip_bad=skip_bad))
        except EvipathError as error:
            raise type(error)(plain(error)) from None


def _safe_name(name: str) -> str:
    last = re.sub(r'[\x00-\x1f:*?"<>|]', "_", re.split(r"[/\\]", name)[-1])
    return last.encode(errors="replace")[-NAME_BYTES:].decode(errors="ignore").strip(". ") or "file"


def exported(papers: Collection, format: str) -> bytes:
    if format not in FORMATS:
        raise InputError(f"the format must be one of {', '.join(FORMATS)}; got {format!r}")
    with TemporaryDirectory() as folder:
        papers.export(path := Path(folder, f"papers.{format}"))
        return path.read_bytes()
