"""One id for all the ways to write a page's address.

The standard library's `urljoin` takes longer than parsing the pages does; tests compare with it.
"""

from __future__ import annotations

import posixpath
import re
from typing import NamedTuple

LONGEST_URL = 1000

_PARTS = re.compile(r"(?:([a-zA-Z][a-zA-Z\d+.-]*):)?(?://([^/?#]*))?([^?#]*)(\?[^#]*)?")
_PLAIN = re.compile(r"https?://[a-z\d.-]++(?:/[\w~,+=-][\w~,+=.-]*+)*+/?", re.ASCII)
_SAVED = re.compile(r"(https?|ftp|file|gopher)([:_])\^\^([^^]*)(.*)", re.IGNORECASE | re.DOTALL)
_NEEDLESS_ESCAPE = re.compile(r"%(2[DE]|3\d|[46][1-9A-F]|[57][\dA]|5F|7E)", re.IGNORECASE)
_DEFAULT_PORTS = {"http": ":80", "https": ":443", "ftp": ":21"}
_INDEX_PAGES = ("/index.html", "/index.htm")


class Url(NamedTuple):
    """The address of a page. One known only as a file has no scheme and no host."""

    scheme: str
    host: str
    path: str
    query: str = ""

    @classmethod
    def from_file_name(cls, name: str) -> Url | None:
        """The URL in a name such as "http:^^host^page.html", where Windows has "_" for ":"."""
        if not (match := _SAVED.fullmatch(name)):
            return None
        scheme, colon, host, path = match.groups()
        if colon == "_":
            host = re.sub(r"_(\d*)$", r":\1", host)
        return cls("", "", "/").join(f"{scheme}://{host}{path.replace('^', '/')}")

    def join(self, href: str) -> Url:
        """Where a link on the page at this address leads."""
        href = href.strip()
        if not href.isprintable():
            href = "".join(filter(str.isprintable, href))
        match = _PARTS.match(href.replace("\\", "/"))
        assert match  # every part is optional
        scheme, host, path, query = match.groups()
        scheme = scheme.lower() if scheme else self.scheme
        if host is not None:
            scheme = scheme or "http"
            host = host.rpartition("@")[2].lower()  # a user name and password are not kept
            host = host.removesuffix(_DEFAULT_PORTS.get(scheme, "")).rstrip(":")
        elif scheme != self.scheme:
            return Url(scheme, "", path)
        elif not path:
            return self._replace(query=query) if query else self
        else:
            host = self.host
            if path[0] != "/":
                path = self.path[: self.path.rfind("/") + 1] + path
        if "%" in path:
            path = _NEEDLESS_ESCAPE.sub(lambda match: chr(int(match[1], 16)), path)
        if "/." in path or "//" in path:
            end = "/" if path.endswith(("/", "/.", "/..")) else ""
            path = posixpath.normpath("/" + path.lstrip("/")).rstrip("/") + end
        return Url(scheme, host, path or "/", query or "")

    def normalised(self) -> str:
        return f"{self.scheme}://{self.host}{without_index(self.path)}{self.query}".replace(
            " ", "%20"
        )


def without_index(path: str) -> str:
    """A folder and its index page are one page."""
    return (path.rpartition("/")[0] if path.endswith(_INDEX_PAGES) else path).rstrip("/")


def plain_id(href: str) -> str | None:
    """A short cut for most hrefs: the id of a whole URL with nothing in it to resolve."""
    return without_index(href) if len(href) <= LONGEST_URL and _PLAIN.fullmatch(href) else None
