"""Files that come from the browser and go to it. No name of theirs is a path on the server."""

from __future__ import annotations

import re
import shutil
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp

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
            return re.sub(rf"{re.escape(str(folder))}[/\\]", "", str(text)).replace(
                str(folder), "the upload"
            )

        for number, file in enumerate(files, 1):
            path = folder / _safe_name(file.filename or "")
            if path.exists():  # two exports often have one name
                path = Path(mkdtemp(prefix=f"file-{number}-", dir=folder), path.name)
            with path.open("wb") as copy:
                shutil.copyfileobj(file.file, copy)
        try:
            # As a folder, files find their companions, and a README among them is left out.
            return plain(papers.load(path if len(files) == 1 else folder, skip_bad=skip_bad))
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
