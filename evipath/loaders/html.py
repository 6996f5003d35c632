"""Collections of HTML pages: the class from the folder, the links from hrefs."""

from __future__ import annotations

import os
from collections import defaultdict
from typing import NamedTuple
from urllib.parse import quote, unquote

from evipath.loaders.files import InputFile, describe
from evipath.loaders.html_pages import MAX_DEPTH, Page, parse_pages
from evipath.loaders.options import LoadOptions, MissingField
from evipath.loaders.urls import LONGEST_URL, Url, plain_id, without_index
from evipath.support.errors import InputError
from evipath.support.parallel import map_threads
from evipath.support.progress import advance
from evipath.support.records import TREE, Corpus, Document, Reading, Record, Source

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
    ids = list(places)
    named = None if options.text is None else tuple(paths)
    roles = "" if options.label == "" else "folder", named, ("folder",)
    linked_as: dict[str, list[tuple[str, str]]] = defaultdict(list)

    def read(job: list[str]) -> list[tuple[Document, list[tuple[str, str]], bool]]:
        found = []
        for id, page in zip(job, parse_pages([places[id].file for id in job]), strict=True):
            place = places[id]
            links = site.links(page, place.url, id)
            document = Document(id, title=page.title, origin=place.file.name)
            if place.label and options.label != "":
                document.labels = (place.label,)
            if options.references != "":
                document.references = tuple(dict(links))
            if paths:
                document.fields, document.elements = {}, {}
            source = Source(place.file.relative.rpartition("/")[2], TREE, *roles)
            reading = Reading(document.fields, document.elements, document.labels)
            document.records = (Record((), source, reading),)
            anchors = [text for _, text in page.links]
            address = unquote(id.partition("://")[2]) or id
            own = [page.title], page.headings, anchors, [page.body], [address]
            for path, texts in zip(PATHS, own, strict=False):
                _add_path(document, path, texts, paths)
            found.append((document, [link for link in links if link[0] in places], page.cut_short))
        return found

    jobs = [ids[at : at + _PAGES_A_JOB] for at in range(0, len(ids), _PAGES_A_JOB)]
    for found in map_threads(read, jobs):
        for document, links, cut_short in found:
            corpus.documents.append(document)
            for target, anchor in links:
                if anchor:
                    linked_as[target].append((document.id, anchor[:LONGEST_IN_LINK]))
            if cut_short:
                corpus.skipped[f"ends of pages with tags nested over {MAX_DEPTH:,} deep"] += 1
        advance("Reading pages", len(corpus.documents), len(ids))
    for document in corpus.documents:
        # By id, since the order of the files would tell the classes of the linking pages.
        in_links = sorted(linked_as.get(document.id, ()))[:MOST_IN_LINKS]
        _add_path(document, "linked as", [anchor for _, anchor in in_links], paths)
        document.records[0]["folder"] = places[document.id].label
    if options.label is None and site.wrappers and not any(p.label for p in places.values()):
        corpus.notes.append(
            f"{describe(files)}: no class folders, so no labels; "
            f"if {site.wrappers[-1]!r} is the class, give --label folder"
        )
    return corpus


def _add_path(document: Document, path: str, texts: list[str], evidence: list[str]) -> None:
    lines = list(filter(None, texts))
    document.records[0][path] = text = "\n".join(lines)
    if lines and path in evidence:
        assert document.fields is not None and document.elements is not None
        document.fields[path] = text
        document.elements[path] = len(lines)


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
            more = f"; and {len(twice) - 1:,} more" if len(twice) > 1 else ""
            report.notes.append(f"A page in two class folders keeps the first: {twice[0]}{more}")
        return self._places

    def links(self, page: Page, url: Url, own_id: str) -> list[tuple[str, str]]:
        """The distinct pairs of another page's id and the text of a link to it."""
        base = url.join(page.base) if page.base else url
        found: dict[tuple[str, str], None] = {}
        for href, anchor in page.links:
            if href and not href.startswith(("#", "mailto:")):
                target = plain_id(href) or self._target(base.join(href))
                if target and target != own_id:
                    found[target, anchor] = None
        return list(found)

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
