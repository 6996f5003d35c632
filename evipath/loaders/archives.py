"""The files of a tar or zip archive, read in one pass and held in memory."""

from __future__ import annotations

import io
import posixpath
import re
import stat
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from evipath.loaders.files import InputFile
from evipath.support.errors import InputError

MAX_ARCHIVE_BYTES = 4 << 30
MAX_MEMBERS = 1_000_000

_ENDING = re.compile(r"\.(zip|tar|tgz|tbz2?|txz|tar\.(gz|bz2|xz))$", re.IGNORECASE)
_ZIP = (b"PK\3\4", b"PK\5\6")

Member = tuple[str, int, Callable[[], bytes] | None]
"""A name, the declared size and, for a regular file, a way to get its bytes."""


def is_archive(file: InputFile) -> bool:
    if _ENDING.search(file.name):
        return True
    # Workbooks and other office files are zips too, but they have an ending of their own.
    unnamed_zip = not file.suffix and file.head.startswith(_ZIP)
    return unnamed_zip or file.head[257:263] == b"ustar\0"


def files_in(path: Path) -> list[InputFile]:
    """The regular files, by name. Links are left out, as they may point anywhere."""
    import lzma
    import tarfile
    import zipfile
    import zlib

    found: dict[str, InputFile] = {}
    total, real = 0, path.resolve()
    members = _zip_members if InputFile.at(path).head.startswith(_ZIP) else _tar_members
    try:
        for count, (name, size, read) in enumerate(members(path), 1):
            total += size
            if total > MAX_ARCHIVE_BYTES or count > MAX_MEMBERS:
                raise InputError(
                    f"{path}: over the limit of {MAX_ARCHIVE_BYTES >> 30} GiB unpacked or "
                    f"{MAX_MEMBERS:,} members; unpack it and load the folder"
                )
            if read:
                name = posixpath.normpath("/" + name.replace("\\", "/")).lstrip("/")
                opener = partial(io.BytesIO, read())
                found[name] = InputFile(f"{path}/{name}", opener, name, found.get, f"{real}/{name}")
    except InputError:
        raise
    except (tarfile.TarError, zipfile.BadZipFile, lzma.LZMAError, zlib.error) as error:
        raise InputError(f"{path}: the archive is truncated or damaged") from error
    except (EOFError, OSError, RuntimeError, ValueError) as error:
        raise InputError(f"{path}: the archive cannot be read: {error}") from error
    return [found[name] for name in sorted(found)]


def _zip_members(path: Path) -> Iterator[Member]:
    import zipfile

    with zipfile.ZipFile(path) as archive:
        for member in archive.infolist():
            if member.flag_bits & 1:
                raise InputError(f"{path}: the archive has a password; unpack it first")
            regular = not member.is_dir() and not stat.S_ISLNK(member.external_attr >> 16)
            read = partial(archive.read, member) if regular else None
            yield member.filename, member.file_size, read


def _tar_members(path: Path) -> Iterator[Member]:
    import tarfile

    with tarfile.open(path, errors="replace") as archive:
        for member in archive:
            stream = archive.extractfile(member) if member.isfile() else None
            yield member.name, member.size, stream.read if stream else None
        # tarfile takes a cut or damaged header for the end; a true end is a block of zeros.
        archive.fileobj.seek(archive.offset)
        if archive.fileobj.read(tarfile.BLOCKSIZE) != bytes(tarfile.BLOCKSIZE):
            raise tarfile.ReadError
