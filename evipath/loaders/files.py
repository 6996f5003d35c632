"""One input file, gzipped or not, as every format sees it."""

from __future__ import annotations

import gzip
import math
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path, PurePath
from typing import IO, cast

from evipath.errors import InputError

MAX_UNPACKED_BYTES = 4 << 30
HEAD_BYTES = 1 << 16
_CHUNK_BYTES = 1 << 24
_ENCODINGS = ["utf_8", "utf_16", "cp1252"]


@dataclass
class InputFile:
    """A name for messages and a way to get the bytes, which need not be a file on disk."""

    name: str
    opener: Callable[[], IO[bytes]]

    @classmethod
    def at(cls, path: Path) -> InputFile:
        return cls(str(path), lambda: path.open("rb"))

    @property
    def suffix(self) -> str:
        """The lower-case ending under any ".gz"."""
        return PurePath(self.name.lower().removesuffix(".gz")).suffix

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
                    stream = cast(IO[bytes], stack.enter_context(gzip.GzipFile(fileobj=stream)))
                yield stream
        except (EOFError, zlib.error, gzip.BadGzipFile) as error:
            raise InputError(f"{self.name}: the gzip data is truncated or damaged") from error
        except OSError as error:
            raise InputError(f"{self.name}: {error.strerror or error}") from error

    def read(self) -> bytes:
        """All the unpacked bytes, up to the limit."""
        chunks, size = [], 0
        with self.open() as stream:
            while chunk := stream.read(_CHUNK_BYTES):
                size += len(chunk)
                if size > MAX_UNPACKED_BYTES:
                    raise InputError(
                        f"{self.name}: over the limit of {MAX_UNPACKED_BYTES >> 30} GiB "
                        "unpacked; split it into several files"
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
