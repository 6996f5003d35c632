"""Turn the sources of one load into one corpus."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from evipath.loaders import archives, formats, frames, tables
from evipath.loaders.bad_files import bad_file, read_if_sound, read_the_sound
from evipath.loaders.bad_records import bad_records
from evipath.loaders.columns import count_known
from evipath.loaders.files import InputFile
from evipath.loaders.options import LoadOptions, MissingField, Source
from evipath.support.collector import collector_paused
from evipath.support.errors import InputError
from evipath.support.marks import (
    SQLITE_FILE,
    is_own_bibliography,
    is_own_page,
    is_own_table,
    own_table,
)
from evipath.support.records import Corpus, Document

Reader = Callable[[LoadOptions], Corpus]
Found = list[tuple[InputFile, formats.Format]]

_HIDDEN = re.compile(r"(^|/)(\.|__MACOSX)")
# A store's journals, and what comes with XML. A name with "^" is a saved URL, so a page.
_SUPPORTING = re.compile(r"[^^]*(-wal|-shm|-journal|\.(dtd|ent|mod|xsd|xslt?|rng|svg))", re.I)
_ABOUT_THE_DATA = re.compile(
    r"(readme|licen[cs]e|copying|changelog)\b|manifest$|~\$", re.IGNORECASE
)


@collector_paused()
def read(sources: Sequence[Source], options: LoadOptions) -> Corpus:
    """Read every source, and `options.links`. Bad input raises InputError."""
    with bad_records(options.skip_bad) as left_out:
        corpus = _read(sources, options)
    if left_out and not corpus.documents and not len(corpus.links):
        raise InputError(f"no record is sound, so nothing was loaded: {left_out[0]}")
    return corpus


def _read(sources: Sequence[Source], options: LoadOptions) -> Corpus:
    forced = formats.named(options.format) if options.format else None
    own = Corpus()
    # A file named twice, or both as `links` and by its folder, is read once.
    seen: set[str] = set()
    for table in options.labels, options.vocabulary:
        if isinstance(table, str | os.PathLike):
            seen.add(os.path.realpath(Path(table).expanduser()))
    links = [] if options.links is None else [_read_links(options.links, seen)]
    readers: list[Reader] = []
    for source in sources:
        if isinstance(source, str | os.PathLike):
            found = _files(Path(source).expanduser(), forced, own)
            new = [
                (file, _as_asked(f, forced, options)) for file, f in found if _is_new(file, seen)
            ]
            readers += _readers(new, among_others=len(sources) > 1 or len(new) > 1)
        elif frames.is_frame(source):
            readers.append(partial(tables.read, frames.to_table(source)))
        else:
            readers.append(partial(_given_documents, source))
    return Corpus.join([*_run(readers, options), *links, own])


def _as_asked(
    format: formats.Format, forced: formats.Format | None, options: LoadOptions
) -> formats.Format:
    """An export in XML is read as any XML where the options speak of its elements."""
    fields = (options.id, options.label, options.references, *(options.text or ()))
    by_element = options.record or any(re.search(r"[/@\[]", field or "") for field in fields)
    as_xml = forced.name == "xml" if forced else by_element
    return formats.named("xml") if format.is_xml and as_xml else format


def _run(readers: list[Reader], options: LoadOptions) -> list[Corpus]:
    """A named field must be in some source, not in all: texts and labels may come apart."""
    parts = []
    lacking: list[dict[tuple[str, str], MissingField]] = []
    for reader in readers:
        narrowed, missing = options, {}
        while True:
            try:
                with bad_records(options.skip_bad):
                    parts.append(reader(narrowed))
                break
            except MissingField as error:
                if len(readers) == 1:
                    raise
                missing[error.option, error.field] = error
                narrowed = _without(narrowed, error)
        if parts[-1].documents:
            lacking.append(missing)
    for key, first_error in lacking[0].items() if lacking else ():
        if all(key in missing for missing in lacking):
            raise first_error
    return parts


def _without(options: LoadOptions, missing: MissingField) -> LoadOptions:
    rest = [name for name in options.text or () if name.lower() != missing.field.lower()]
    if missing.option == "text" and len(rest) == len(options.text or ()):
        raise missing
    unset: dict[str, Any] = {"id": None, "label": "", "references": "", "text": rest}
    return replace(options, **{missing.option: unset[missing.option]})


def _readers(found: Found, among_others: bool) -> Iterator[Reader]:
    together: dict[formats.Format, list[InputFile]] = {}
    for file, format in found:
        if format in together:
            together[format].append(file)
        elif hasattr(format.load(), "read_many"):
            together[format] = [file]
        else:
            one = format.load().read
            yield partial(read_if_sound, one, file) if among_others else partial(one, file)
    for format, files in together.items():
        many = format.load().read_many
        files.sort(key=lambda file: file.relative)
        yield partial(read_the_sound, many, files) if among_others else partial(many, files)


def _files(path: Path, forced: formats.Format | None, report: Corpus) -> Found:
    if os.path.isdir(path):
        return _data_among(_walk(path), path, forced, report)
    file = InputFile.at(path)
    if archives.is_archive(file):
        return _data_among(archives.files_in(path), path, forced, report)
    format = forced or _format_of(file)
    found = [(file, format)]
    if format.companion:
        stem = Path(path.name.removesuffix(".gz")).stem + format.companion
        beside = [path.with_name(stem), path.with_name(stem + ".gz")]
        if path not in beside:
            found += [(InputFile.at(other), format) for other in beside if other.is_file()][:1]
    return found


def _format_of(file: InputFile) -> formats.Format:
    """The format of a file that the user named, so that it must be data."""
    if format := formats.detect(file):
        return format
    if file.head.startswith(SQLITE_FILE):
        raise InputError(f"{file.name}: this is a SQLite file, such as a store, not a source")
    if file.suffix in ("", ".txt", ".dat") or _starts_like_a_table(file):
        return formats.named("csv")
    raise InputError(f"{file.name}: unknown format; save it as, or name, one of {formats.NAMES}")


def _starts_like_a_table(file: InputFile) -> bool:
    lines = file.head.replace(b"\0", b"").decode("ascii", "ignore").splitlines()[:10]
    return any(count_known(re.split(r"[,;\t|]", line)) >= 2 for line in lines)


def _walk(folder: Path) -> Iterator[InputFile]:
    """The files of a folder, its subfolders and the archives in them."""
    depth = len(folder.parts)
    for path in sorted(folder.rglob("*"), key=lambda path: path.parts):
        if path.is_file():
            file = InputFile.at(path, folder, "/".join(path.parts[depth:]))
            try:
                is_archive = not _HIDDEN.search(file.relative) and archives.is_archive(file)
                yield from archives.files_in(path) if is_archive else [file]
            except InputError as error:
                bad_file(error)


def _data_among(
    files: Iterable[InputFile], source: Path, forced: formats.Format | None, report: Corpus
) -> Found:
    found = []
    files = list(filter(_opens, files))
    subject_files = _subject_files(files)
    of_full_texts = {name.rpartition("/")[0] for name in subject_files}
    for file in files:
        if file.relative in subject_files:
            continue
        name = file.relative.rpartition("/")[2]
        aside = _HIDDEN.search(file.relative) or _ABOUT_THE_DATA.match(name)
        if aside or _SUPPORTING.fullmatch(name) or file.head.startswith(SQLITE_FILE):
            report.skipped["files that are not data"] += 1
        elif file.suffix == ".txt" and file.relative.rpartition("/")[0] in of_full_texts:
            found.append((file, formats.named("annif")))
        elif is_own_table(file.head):
            # Saved beside the data, they would come back as true labels at the next load.
            report.skipped["files of predictions"] += 1
        elif is_own_page(file.head):
            report.skipped["pages of results"] += 1
        elif format := formats.detect(file) or forced:
            if _is_own(file, format):
                report.skipped["files of predictions"] += 1
            else:
                found.append((file, format))
        elif file.suffix == ".txt" and _starts_like_a_table(file):
            found.append((file, formats.named("csv")))
        else:
            report.skipped["files of an unknown format"] += 1
    if not found:
        raise InputError(f"{source}: no file here is in a known format ({formats.NAMES})")
    return found


def _opens(file: InputFile) -> bool:
    name = file.relative.rpartition("/")[2]
    if _HIDDEN.search(file.relative) or _ABOUT_THE_DATA.match(name):
        return True
    try:
        return file.head is not None
    except InputError as error:
        bad_file(error)
        return False


def _subject_files(files: list[InputFile]) -> set[str]:
    """Annif keeps the subjects of NAME.txt in NAME.key, or as URIs in NAME.tsv."""
    texts = {file.relative[:-4] for file in files if file.relative.endswith(".txt")}
    return {
        file.relative
        for file in files
        if file.relative[:-4] in texts
        and (
            file.suffix == ".key"
            or (file.suffix == ".tsv" and re.match(rb"[\xef\xbb\xbf\s]*(<|https?:|$)", file.head))
        )
    }


def _is_own(file: InputFile, format: formats.Format) -> bool:
    if format.name in ("xlsx", "parquet"):
        return own_table(format.load().first_row(file)) is not None
    return format.name in ("ris", "bibtex") and is_own_bibliography(file.head)


def _is_new(file: InputFile, seen: set[str]) -> bool:
    before = len(seen)
    seen.add(file.identity or os.path.realpath(file.name))
    return len(seen) > before


def _given_documents(source: Any, options: LoadOptions) -> Corpus:
    documents = list(source) if isinstance(source, Iterable) else [source]
    for number, document in enumerate(documents, 1):
        if not isinstance(document, Document):
            raise InputError(
                "a source is a path, a data frame or an iterable of Document; "
                f"item {number} is of type {type(document).__name__}"
            )
        if not isinstance(document.id, str) or not document.id.strip():
            raise InputError(f"document {number}: an id must be text, not {document.id!r}")
    return Corpus(documents)


def _read_links(source: Any, seen: set[str]) -> Corpus:
    if not isinstance(source, str | os.PathLike):
        table = frames.to_table(source) if frames.is_frame(source) else frames.of_pairs(source)
        return tables.read_links(table)
    path = Path(source).expanduser()
    seen.add(os.path.realpath(path))
    file = InputFile.at(path)
    format = formats.detect(file) or formats.named("csv")
    if not hasattr(format.load(), "read_links"):
        raise InputError(f"{file.name}: a {format.name} file is not a table of links")
    return format.load().read_links(file)
