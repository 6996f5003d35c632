"""Collections of HTML pages: the class from the folder, the links from hrefs."""

from __future__ import annotations

import os
from collections import defaultdict
from collections.abc import Iterator
from itertools import chain, zip_longest
from typing import NamedTuple
from urllib.parse import quote, unquote

from evipath.errors import InputError
from evipath.loaders.files import InputFile, describe
from evipath.loaders.html_pages import MAX_DEPTH, Page, parse_pages
from evipath.loaders.options import LoadOptions, MissingField
from evipath.loaders.urls import LONGEST_URL, Url, without_index
from evipath.parallel import map_threads
from evipath.progress import advance
from evipath.records import Corpus, Document

PATHS = ("title", "headings", "anchors", "body", "url", "linked as")
MOST_IN_LINKS = 100
LONGEST_IN_LINK = 200

_NO_CLASS = ("unlabelled", "unlabeled", "unknown")
_PAGES_A_JOB = 200


class _Place(NamedTuple):
    file: InputFile
    url: Url
    label: str


def read_many(files: list[InputFile], options: LoadOptions) -> Corpus:
    paths = _chosen_paths(options, describe(files))
    corpus = Corpus()
    site = _Site(files, last_is_class=bool(options.label))
    places = site.place(corpus)
    kept = [place.file for place in places.values()]
    jobs = [kept[at : at + _PAGES_A_JOB] for at in range(0, len(kept), _PAGES_A_JOB)]
    pages = chain.from_iterable(map_threads(parse_pages, jobs))
    texts: list[dict[str, list[str]]] = []
    linked_as: dict[str, list[tuple[str, str]]] = defaultdict(list)
    for (id, place), page in zip(places.items(), pages, strict=True):
        if page.cut_short:
            corpus.skipped[f"ends of pages with tags nested over {MAX_DEPTH:,} deep"] += 1
        links = [link for link in site.links(page, place.url) if link[0] != id]
        for target, anchor in dict.fromkeys(links):
            if anchor and target in places:
                linked_as[target].append((id, anchor[:LONGEST_IN_LINK]))
        labels = (place.label,) if place.label and options.label != "" else ()
        cited = None if options.references == "" else tuple(dict(links))
        corpus.documents.append(Document(id, {}, labels, cited, page.title, origin=place.file.name))
        address = unquote(id.partition("://")[2]) or id
        own = [page.title], page.headings, page.anchors, [page.body], [address]
        texts.append(dict(zip(PATHS, own, strict=False)))
        if len(texts) % _PAGES_A_JOB == 0 or len(texts) == len(kept):
            advance("Reading pages", len(texts), len(kept))
    for document, text in zip(corpus.documents, texts, strict=True):
        # By id, since the order of the files would tell the classes of the linking pages.
        in_links = sorted(linked_as.get(document.id, ()))[:MOST_IN_LINKS]
        text["linked as"] = [anchor for _, anchor in in_links]
        found = {path: lines for path in paths if (lines := list(filter(None, text[path])))}
        document.fields = {path: "\n".join(lines) for path, lines in found.items()}
        document.elements = {path: len(lines) for path, lines in found.items()}
        if not paths:
            document.fields = document.elements = None
    if options.label is None and site.wrappers and not any(p.label for p in places.values()):
        corpus.notes.append(
            f"{describe(files)}: no class folders, so no labels; "
            f"if {site.wrappers[-1]!r} is the class, give --label folder"
        )
    return corpus


def _chosen_paths(options: LoadOptions, name: str) -> list[str]:
    for option, allowed in ("id", "url"), ("label", "folder"), ("references", "href"):
        value = getattr(options, option)
        if value and value.lower() != allowed:
            message = f"{name}: for HTML pages, {option} can only be {allowed!r}, not {value!r}"
            raise MissingField(message, option, value)
    asked = PATHS if options.text is None else options.text
    for path in asked:
        if path.lower() not in PATHS:
            message = f"{name}: HTML pages have no path {path!r}, only {', '.join(PATHS)}"
            raise MissingField(message, "text", path)
    return [path for path in PATHS if path in map(str.lower, asked)]


class _Site:
    """The folders of one source, and the id of every address in and out of them."""

    def __init__(self, files: list[InputFile], last_is_class: bool):
        self._files = files
        folders = [file.relative.split("/")[:-1] for file in files]
        self.wrappers = list(os.path.commonprefix(folders))
        unlabelled = [at for at, name in enumerate(self.wrappers) if name.lower() in _NO_CLASS]
        if unlabelled:
            del self.wrappers[unlabelled[0] :]
        elif last_is_class and all(folder == self.wrappers for folder in folders):
            if not self.wrappers:
                raise InputError(f"{describe(files)}: no class folder; load the folder above")
            self.wrappers.pop()
        self._places: dict[str, _Place] = {}
        self._absolute: dict[str, str] = {}

    def place(self, report: Corpus) -> dict[str, _Place]:
        """The first file of each id, with its address and class."""
        twice = []
        for file in self._files:
            *folders, name = file.relative.split("/")[len(self.wrappers) :]
            label = folders[0] if folders and folders[0].lower() not in _NO_CLASS else ""
            path = quote(file.relative.removesuffix(".gz"), errors="replace")
            url = Url.from_file_name(name) or Url("", "", "/" + path)
            id = self._id(url)
            first = self._places.setdefault(id, _Place(file, url, label))
            if first.label != label:
                twice.append(f"{id} is read from {first.file.relative}, not {file.relative}")
                report.skipped["pages found in two class folders"] += 1
            elif first.file is not file:
                report.skipped["pages found twice"] += 1
        if twice:
            more = f"; and {len(twice) - 3:,} more" if len(twice) > 3 else ""
            report.notes.append(
                f"A page in two class folders keeps the first: {'; '.join(twice[:3])}{more}"
            )
        return self._places

    def links(self, page: Page, url: Url) -> Iterator[tuple[str, str]]:
        """The id and the anchor text of each link to a page."""
        base = url.join(page.base) if page.base else url
        for href, anchor in zip_longest(page.hrefs, page.anchors, fillvalue=""):
            target = self._absolute.get(href)
            if target is None:
                target = "" if href.startswith("#") else self._target(base.join(href))
                if href.startswith(("http://", "https://")):
                    self._absolute[href] = target
            if target:
                yield target, anchor

    def _target(self, url: Url) -> str:
        id = self._id(url)
        on_web = url.host and url.scheme in ("http", "https")
        wanted = on_web or not url.scheme or id in self._places
        return id if wanted and len(id) <= LONGEST_URL and id.isprintable() else ""

    def _id(self, url: Url) -> str:
        if url.scheme:
            return url.normalised()
        steps = unquote(url.path).split("/")[1:]
        for wrapper in self.wrappers:
            if len(steps) > 1 and steps[0] == wrapper:
                del steps[0]
        below_class = "/".join(steps[1:] or steps)
        return without_index("/" + below_class).strip("/ ") or "index.html"
