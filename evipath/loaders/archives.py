"""The files of a tar or zip archive, read in one pass: into memory, then a temporary file."""

from __future__ import annotations

import io
import posixpath
import re
import stat
import threading
import weakref
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import IO, Any

from evipath.loaders.files import InputFile, check_expansion
from evipath.support.errors import InputError

MAX_ARCHIVE_BYTES = 4 << 30
MAX_MEMBERS = 1_000_000
IN_MEMORY_BYTES = 128 << 20

_ENDING = re.compile(r"\.(zip|tar|tgz|tbz2?|txz|tar\.(gz|bz2|xz))$", re.IGNORECASE)
_ZIP = (b"PK\3\4", b"PK\5\6")

Member = tuple[str, int, Callable[[], IO[bytes] | None] | None]
"""A name, the declared size and, for a regular file, a way to open it."""


class _Overflow:
    """Members end to end in a file without a name, which goes when the last of them does."""

    def __init__(self) -> None:
        import tempfile

        self.file = tempfile.TemporaryFile()  # noqa: SIM115
        self.lock = threading.Lock()
        weakref.finalize(self, self.file.close)

    def keep(self, member: IO[bytes]) -> Callable[[], IO[bytes]]:
        import shutil

        start = self.file.tell()
        shutil.copyfileobj(member, self.file)
        size = self.file.tell() - start
        return lambda: io.BufferedReader(_Stretch(self, start, size))


class _Stretch(io.RawIOBase):
    def __init__(self, overflow: _Overflow, start: int, size: int):
        self._overflow, self._start, self._size, self._at = overflow, start, size, 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        self._at = max(0, offset + (0, self._at, self._size)[whence])
        return self._at

    def readinto(self, buffer: Any) -> int:
        with self._overflow.lock:
            self._overflow.file.seek(self._start + self._at)
            data = self._overflow.file.read(max(0, min(len(buffer), self._size - self._at)))
        buffer[: len(data)] = data
        self._at += len(data)
        return len(data)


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
    packed, overflow = path.stat().st_size, None
    opener: Callable[[], IO[bytes]]
    try:
        for count, (name, size, open_member) in enumerate(members(path), 1):
            total += size
            _check_size(path, packed, total, count)
            if open_member and (stream := open_member()):
                with stream:
                    if total <= IN_MEMORY_BYTES:
                        # One byte more, so that even an empty member's checksum is tested.
                        opener = partial(io.BytesIO, stream.read(size + 1))
                    else:
                        overflow = overflow or _Overflow()
                        opener = overflow.keep(stream)
                name = posixpath.normpath("/" + name.replace("\\", "/")).lstrip("/")
                found[name] = InputFile(f"{path}/{name}", opener, name, found.get, f"{real}/{name}")
    except InputError:
        raise
    except (tarfile.TarError, zipfile.BadZipFile, lzma.LZMAError, zlib.error) as error:
        raise InputError(f"{path}: the archive is truncated or damaged") from error
    except (EOFError, OSError, RuntimeError, ValueError) as error:
        raise InputError(f"{path}: the archive cannot be read: {error}") from error
    return [found[name] for name in sorted(found)]


def _check_size(path: Path, packed: int, unpacked: int, members: int) -> None:
    if unpacked > MAX_ARCHIVE_BYTES or members > MAX_MEMBERS:
        raise InputError(
            f"{path}: over the limit of {MAX_ARCHIVE_BYTES >> 30} GiB unpacked or "
            f"{MAX_MEMBERS:,} members; unpack it and load the folder"
        )
    check_expansion(str(path), packed, unpacked)


def _zip_members(path: Path) -> Iterator[Member]:
    import zipfile

    with zipfile.ZipFile(path) as archive:
        listed = archive.infolist()
        _check_size(path, path.stat().st_size, sum(each.file_size for each in listed), len(listed))
        for member in listed:
            if member.flag_bits & 1:
                raise InputError(f"{path}: the archive has a password; unpack it first")
            regular = not member.is_dir() and not stat.S_ISLNK(member.external_attr >> 16)
            opener = partial(archive.open, member) if regular else None
            yield member.filename, member.file_size, opener


def _tar_members(path: Path) -> Iterator[Member]:
    import tarfile

    with tarfile.open(path, errors="replace") as archive:
        for member in archive:
            opener = partial(archive.extractfile, member) if member.isfile() else None
            yield member.name, member.size, opener
        # tarfile takes a cut or damaged header for the end; a true end is a block of zeros.
        archive.fileobj.seek(archive.offset)
        if archive.fileobj.read(tarfile.BLOCKSIZE) != bytes(tarfile.BLOCKSIZE):
            raise tarfile.ReadError
