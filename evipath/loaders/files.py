"""One input file, gzipped or not, as every format sees it."""

from __future__ import annotations

import gzip
import math
import os
import posixpath
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from functools import cached_property, partial
from pathlib import Path
from typing import IO, cast

from evipath.support.errors import InputError

MAX_UNPACKED_BYTES = 4 << 30
MAX_EXPANSION = 200  # Text packs to a fifth or so, and a table of zeros to a hundredth.
ANY_EXPANSION_BYTES = 16 << 20
MAX_BLANK_BYTES = 4 << 20
HEAD_BYTES = 1 << 16
_CHUNK_BYTES = 1 << 20
_ENCODINGS = ["utf_8", "utf_16", "cp1252"]


def check_expansion(name: str, packed: int, unpacked: int) -> None:
    """Refuse a small file that would fill the memory, before it does."""
    if unpacked > max(ANY_EXPANSION_BYTES, MAX_EXPANSION * packed):
        raise InputError(
            f"{name}: over the limit of {MAX_EXPANSION} times its packed size; "
            "if it does hold data, unpack it first"
        )


class _Unpacked(gzip.GzipFile):
    def __init__(self, name: str, packed: IO[bytes]):
        super().__init__(fileobj=packed)
        self._shown, self._packed = name, packed

    def read(self, size: int | None = -1) -> bytes:
        data = super().read(size)
        check_expansion(self._shown, self._packed.tell(), self.tell())
        return data


@dataclass
class InputFile:
    """A name for messages and a way to get the bytes, which need not be a file on disk."""

    name: str
    opener: Callable[[], IO[bytes]]
    relative: str = ""
    """The "/" path inside the folder or archive; just the name for a single file."""
    find: Callable[[str], InputFile | None] | None = field(default=None, repr=False)
    """Finds a file of the same folder or archive by its `relative`."""
    identity: str = ""
    """The same for two names of one member of an archive."""

    def __post_init__(self) -> None:
        self.relative = self.relative or os.path.basename(self.name)

    @classmethod
    def at(cls, path: Path, folder: Path | None = None, relative: str = "") -> InputFile:
        """A file on disk: alone, or at `relative` in a folder that was given as the source."""
        find = partial(_inside, folder or path.parent)
        return cls(str(path), lambda: path.open("rb"), relative, find)

    def beside(self, path: str) -> InputFile | None:
        """The file at a "/" path from this one, if it is in the same folder or archive."""
        relative = posixpath.normpath(posixpath.join(posixpath.dirname(self.relative), path))
        return self.find(relative) if self.find else None

    @property
    def suffix(self) -> str:
        """The lower-case ending under any ".gz"."""
        return os.path.splitext(self.name.lower().removesuffix(".gz"))[1]

    @cached_property
    def head(self) -> bytes:
        """The first unpacked bytes, to tell the format by."""
        with self.open() as stream:
            return stream.read(HEAD_BYTES)

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        """Stream the unpacked bytes. A failure to read them becomes an InputError."""
        try:
            with ExitStack() as stack:
                stream = stack.enter_context(self.opener())
                packed = stream.read(2) == b"\x1f\x8b"
                stream.seek(0)
                if packed:
                    stream = cast(IO[bytes], stack.enter_context(_Unpacked(self.name, stream)))
                yield stream
        except (EOFError, zlib.error, gzip.BadGzipFile) as error:
            raise InputError(f"{self.name}: the gzip data is truncated or damaged") from error
        except OSError as error:
            raise InputError(f"{self.name}: {error.strerror or error}") from error

    def read(self) -> bytes:
        """All the unpacked bytes, up to the limit."""
        chunks, size, blank = [], 0, 0
        with self.open() as stream:
            while chunk := stream.read(_CHUNK_BYTES):
                size += len(chunk)
                if size > MAX_UNPACKED_BYTES:
                    raise InputError(
                        f"{self.name}: over the limit of {MAX_UNPACKED_BYTES >> 30} GiB "
                        "unpacked; split it into several files"
                    )
                blank += len(chunk) * _is_blank_lines(chunk)
                if blank > MAX_BLANK_BYTES:
                    raise InputError(
                        f"{self.name}: over the limit of {MAX_BLANK_BYTES >> 20} MiB of "
                        "blank lines; take them out"
                    )
                chunks.append(chunk)
        return b"".join(chunks)

    def text(self) -> str:
        """The whole file as text with "\\n" line ends, for formats that declare no encoding."""
        from charset_normalizer import from_bytes

        # Not best(): it ranks by how tidy the text looks, and takes UTF-8 with a "φ" or "™" in it
        # for Windows-1252. Every encoding that fits is kept, and the strictest is used.
        matches = from_bytes(
            self.read(), cp_isolation=_ENCODINGS, threshold=math.inf, preemptive_behaviour=False
        )
        match = min(matches, key=lambda match: match.encoding != "utf_8", default=None)
        if match is None:
            raise InputError(f"{self.name}: not text in UTF-8, UTF-16 or Windows-1252")
        text = str(match).replace("\0", "")  # Fixed-width exports pad with these.
        return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def _is_blank_lines(chunk: bytes) -> bool:
    """A line costs a reader many times its one byte. A sample tells enough, and takes no time."""
    sample = chunk[::61]
    return sample.count(b"\n") + sample.count(b"\r") > 0.4 * len(sample)


def describe(files: list[InputFile]) -> str:
    """A name for several files in a message."""
    others = f" and {len(files) - 1:,} more" if len(files) > 1 else ""
    return files[0].name + others


def _inside(folder: Path, relative: str) -> InputFile | None:
    path = folder / relative
    if os.path.isfile(path) and path.resolve().is_relative_to(folder.resolve()):
        return InputFile.at(path, folder, relative)
    return None
