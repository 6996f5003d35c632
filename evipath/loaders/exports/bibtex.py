"""BibTeX, with the fields that Scopus and Web of Science add."""

from __future__ import annotations

import logging
import re
from collections.abc import Iterator
from functools import lru_cache

import bibtexparser
from bibtexparser import model
from pylatexenc.latex2text import LatexNodes2Text

from evipath.loaders.cells import as_lines
from evipath.loaders.columns import key
from evipath.loaders.exports.own_tags import mark, parted
from evipath.loaders.exports.records import Record, Tags, corpus_of
from evipath.loaders.files import InputFile
from evipath.loaders.options import LoadOptions
from evipath.support.errors import InputError
from evipath.support.marks import ID_FIELD
from evipath.support.records import Citation, Corpus
from evipath.text.citations import cited_in

TAGS = Tags(
    keywords="authorkeywords keywords",
    indexkeywords="keywordsplus",
    authors="author",
    venue="journal journaltitle booktitle",
    year="year date",
    page="pages",
    article="artnumber articlenumber eid",
    pmid="pmid pubmedid",
    ids="uniqueid url",
    category="webofsciencecategories",
    area="researchareas",
    type="documenttype type",
)
_COMMAND = re.compile(
    r"""\\(?:[`'^"~=.]|[a-zA-Z]+ ?(?=\{)|[cvuHkr] )(?:\{\\?\w\}|\\?\w)"""  # with its letter
    r"|\\[a-zA-Z]+|\\[\W_]|[{}]"
)
# pylatexenc drops or changes these.
_SIGNS = {r"\textbraceleft": "{", r"\textbraceright": "}", r"\textasciicircum": "^"}
_LATEX = LatexNodes2Text()
# These would print what the error messages here say better.
for _name in ("bibtexparser", "pylatexenc"):
    logging.getLogger(_name).addHandler(logging.NullHandler())


def read(file: InputFile, options: LoadOptions) -> Corpus:
    return corpus_of(_records(file), file.name, "BibTeX", options, TAGS)


def _records(file: InputFile) -> Iterator[Record]:
    library = bibtexparser.parse_string(file.text(), parse_stack=[])
    strings = {each.key.lower(): _unwrapped(each.value) for each in library.strings}
    number = 0
    for block in library.blocks:
        # Scopus repeats fields and keys, which does no harm here.
        while isinstance(block, model.DuplicateFieldKeyBlock | model.DuplicateBlockKeyBlock):
            block = block.ignore_error_block or block.raw  # type: ignore[assignment]
        failed = isinstance(block, model.ParsingFailedBlock) or (
            isinstance(block, model.ImplicitComment) and re.search(r"(?m)^@\w*\Z", block.comment)
        )
        if failed or isinstance(block, model.Entry):
            number += 1
            origin = f"{file.name}, entry {number} (line {(block.start_line or 0) + 1})"
            if not isinstance(block, model.Entry):
                raise InputError(f"{origin}: a brace is not closed, or the file is truncated")
            given = [(f.key, strings.get(f.value.lower(), f.value)) for f in block.fields]
            yield _record(origin, block, [(name, _unwrapped(value)) for name, value in given])


def _record(origin: str, entry: model.Entry, given: list[tuple[str, str]]) -> Record:
    whole = [("ENTRYTYPE", entry.entry_type), ("ID", entry.key)]
    raw: dict[str, list[str]] = {}
    cited: dict[str, list[Citation]] = {}
    own_id = ""
    own_keywords: list[str] = []
    for name, value in given:
        folded = key(name)
        if folded == "references":
            cited[folded] = cited_in(text := " ".join(value.split()))
        elif folded == "citedreferences":
            cited[folded] = cited_in(text := re.sub(r"(?<!\.)\n", " ", _plain(value)))
        elif folded == ID_FIELD:
            own_id = _plain(value).strip()
            continue
        else:
            text = " ".join(_plain(value).split())
            if folded == "keywords":
                separator = ";" if ";" in text else ","
                words, own_keywords = parted(text.split(separator))
                text = separator.join(words).strip()
            raw[folded] = [text]
        whole.append((name, text))
    if "authorkeywords" in raw or raw.get("source") == ["Scopus"]:
        raw["keywordsplus"] = raw.pop("keywords", [])
    fields = TAGS.apply(raw)
    fields["authors"] = [
        name for names in fields["authors"] for name in names.split(" and ") if name != "others"
    ]
    if not any(";" in words for words in fields["keywords"]):
        fields["keywords"] = [word for words in fields["keywords"] for word in words.split(",")]
    references = [each for listed in cited.values() for each in listed]
    record = Record(origin, fields | {"key": [entry.key]}, references, as_lines(whole))
    return mark(record, own_id, own_keywords)


def _unwrapped(value: str) -> str:
    return value[1:-1] if value[:1] + value[-1:] in ("{}", '""') else value


def _plain(text: str) -> str:
    """Exports leave "%", "&" and "$" bare, so only the commands themselves are read as LaTeX."""
    if "\\" in text:
        return _COMMAND.sub(lambda found: _meaning(found[0]), text)
    return text.replace("{", "").replace("}", "")


@lru_cache(maxsize=4096)
def _meaning(command: str) -> str:
    return "" if command in ("{", "}") else _SIGNS.get(command) or _LATEX.latex_to_text(command)
