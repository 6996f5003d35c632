"""Reuters-21578, in the SGML that it is distributed in."""

from __future__ import annotations

import re
from dataclasses import replace

from lxml import etree

from evipath.loaders.files import InputFile, describe
from evipath.loaders.options import LoadOptions
from evipath.loaders.tree_paths import Element
from evipath.loaders.trees import Records
from evipath.loaders.xpaths import rename
from evipath.support.errors import InputError
from evipath.support.parallel import map_threads
from evipath.support.records import Corpus

# The wire's control codes are all that keeps the stories from being XML.
_CONTROL_CODES = re.compile(rb"&#(?:[12]?\d|3[01]|127);")


def read_many(files: list[InputFile], options: LoadOptions) -> Corpus:
    stories = [file for file in files if b"<REUTERS" in file.head or file.suffix == ".sgm"]
    chosen = replace(
        options,
        id=_upper(options.id or "@NEWID"),
        label=_upper("TOPICS/D" if options.label is None else options.label),
        text=["./TEXT"] if options.text is None else [_upper(name) for name in options.text],
        references=options.references and _upper(options.references),
    )
    records = Records(chosen, never=("TOPICS", "@TOPICS"), title="TEXT/TITLE")
    for file, root in zip(stories, map_threads(_parse, stories), strict=True):
        for number, story in enumerate(root, 1):
            records.add(story, file.name, f"{file.name}, story {number}")
    if len(stories) < len(files):
        records.corpus.skipped["files that are not data"] += len(files) - len(stories)
    return records.finish(describe(files), optional=["label"] if options.label is None else [])


def _upper(xpath: str) -> str:
    """SGML's names have no letter case."""
    return rename(xpath, str.upper)


def _parse(file: InputFile) -> Element:
    data = file.read()
    start = data.find(b"<REUTERS")
    if start < 0:
        raise InputError(f"{file.name}: it has no REUTERS story, and no other SGML is read")
    # The line ends keep the parser's line numbers true. Joined files repeat the doctype.
    stories = data[start:].replace(b'<!DOCTYPE lewis SYSTEM "lewis.dtd">', b"")
    parts = (b"<lewis>", b"\n" * data.count(b"\n", 0, start), _CONTROL_CODES.sub(b"", stories))
    parser = etree.XMLParser(encoding="iso-8859-1", remove_comments=True, remove_pis=True)
    try:
        return etree.fromstring(b"".join((*parts, b"</lewis>")), parser)
    except etree.XMLSyntaxError as error:
        raise InputError(f"{file.name}: truncated or damaged: {error.msg}") from error
