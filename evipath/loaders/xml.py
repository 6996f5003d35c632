"""Any XML: one document a file, or many records in each."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import PurePosixPath

from evipath.loaders.bad_records import bad_record
from evipath.loaders.files import InputFile, describe
from evipath.loaders.options import LoadOptions
from evipath.loaders.tree_paths import Element
from evipath.loaders.trees import Records, drop_restated_labels
from evipath.loaders.xml_file import Malformed, XmlFile
from evipath.loaders.xpaths import NAME, local
from evipath.support.errors import InputError
from evipath.support.parallel import map_threads
from evipath.support.records import Corpus

_PARTS = re.compile(r"(sec|sect|section|div|chapter|part|page|p|para|paragraph)\d*", re.IGNORECASE)
_DELETED = "{http://www.openarchives.org/OAI/2.0/}header[@status='deleted']"
_RECORDS_SHARE = 0.6
_PLAINLY_MANY = 20

Numbered = tuple[XmlFile, Iterable[tuple[int, Element]]]


def read_many(files: list[InputFile], options: LoadOptions) -> Corpus:
    source = describe(files)
    parsed = [XmlFile(file) for file in files]
    records = Records(options)
    names = _names(files)
    found: set[str] = set()
    each = _named(parsed, options.record) if options.record else _found(parsed, records, found)
    for xml, elements in each:
        number, file = 0, xml.file.name
        for number, element in elements:
            if element.find(_DELETED) is not None:
                records.corpus.skipped["records marked as deleted"] += 1
            elif element.getparent() is None:
                records.add(element, file, file, xml.prefixes, names[file])
            else:
                records.add(element, file, f"{file}, record {number}", xml.prefixes)
        if not number:
            records.corpus.skipped["files without a record"] += 1
    if records.corpus.skipped["files without a record"] == len(files):
        raise InputError(f"{source}: no element is named {options.record!r}; mind the letter case")
    corpus = records.finish(source)
    if not options.record:
        chosen = ", ".join(f"<{name}>" for name in sorted(found)) or "file"
        corpus.notes.append(f"{source}: each {chosen} is a document; --record chooses otherwise")
    if unread := sorted({name for xml in parsed for name in xml.unread}):
        corpus.notes.append(f"{source}: not in the source, so not read: {', '.join(unread[:5])}")
    # A document shares its fields with its reading.
    readings = [document.records[0].loaded for document in corpus.documents]
    if options.text is None and (dropped := drop_restated_labels(readings, records.label)):
        corpus.notes.append(f"{source}: not text, as they restate the label: {', '.join(dropped)}")
    return corpus


def _named(parsed: list[XmlFile], record: str) -> Iterator[Numbered]:
    name = re.fullmatch(rf"(?:\.?//|<)?(?:{NAME}:)?({NAME})>?", record.strip())
    if not name:
        raise InputError(f"--record takes the name of one element, not {record!r}")
    return ((xml, xml.numbered(name[1])) for xml in parsed)


def _found(parsed: list[XmlFile], records: Records, found: set[str]) -> Iterator[Numbered]:
    """Each file's records, or else its root. The records' names are added to `found`."""
    repeated: dict[str, str] = {}
    lone: list[tuple[XmlFile, str]] = []
    for xml, root in zip(parsed, map_threads(_root_or_fault, parsed), strict=True):
        if isinstance(root, Malformed):
            if len(parsed) == 1:
                raise root
            bad_record(root)
            continue
        tag = repeated.get(root.tag)
        if not tag and not records.fits(root, xml.prefixes):
            tag = _repeated(root, alone=len(parsed) == 1)
        if tag:
            repeated[root.tag] = tag
            found.add(local(tag))
            outermost = [e for e in root.iter(tag) if next(e.iterancestors(tag), None) is None]
            yield xml, enumerate(outermost, 1)
        else:
            lone.append((xml, root.tag))
            yield xml, [(1, root)]
    for xml, root_tag in lone:
        if root_tag in repeated:
            raise InputError(
                f"{xml.file.name}: it looks like one document, but other files hold many "
                f"<{local(repeated[root_tag])}>; say which element is a document with --record"
            )


def _root_or_fault(xml: XmlFile) -> Element | Malformed:
    try:
        return xml.root()
    except Malformed as error:
        return error


def _repeated(parent: Element, alone: bool, depth: int = 0) -> str | None:
    """The tag of the records that an element plainly holds, itself or through a wrapper."""
    counts: Counter[str] = Counter()
    sizes: Counter[str] = Counter()
    for child in parent:
        if (child.tail or "").strip():
            return None
        counts[child.tag] += 1
        sizes[child.tag] += int(child.xpath("count(descendant-or-self::*)"))
    if not counts:
        return None
    tag, size = sizes.most_common(1)[0]
    if size < _RECORDS_SHARE * sizes.total() or _PARTS.fullmatch(local(tag)):
        return None
    first = parent.find(tag)
    if counts[tag] == 1:
        return _repeated(first, alone, depth + 1) if depth < 2 else None
    if not len(first) and not first.attrib:
        return None
    # Among many files, a short list beside other things is more likely one document's authors.
    plain = alone or counts[tag] >= _PLAINLY_MANY or (len(counts) == 1 and not depth)
    return tag if plain else None


def _names(files: list[InputFile]) -> dict[str, str]:
    """Each file's stem or, where two share one, its path without the ending."""
    paths = {file.name: PurePosixPath(file.relative.removesuffix(".gz")) for file in files}
    uses = Counter(path.stem for path in paths.values())
    return {
        name: path.stem if uses[path.stem] == 1 else str(path.with_suffix(""))
        for name, path in paths.items()
    }
