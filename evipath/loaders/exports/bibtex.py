"""BibTeX, with the fields that Scopus and Web of Science add."""

from __future__ import annotations

import logging
import re
from collections.abc import Iterator

import bibtexparser
from bibtexparser import model
from pylatexenc.latex2text import LatexNodes2Text

from evipath.loaders.columns import key
from evipath.loaders.exports.records import Record, Tags, corpus_of
from evipath.loaders.files import InputFile
from evipath.loaders.options import LoadOptions
from evipath.support.errors import InputError
from evipath.support.records import Corpus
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
    r"|\\[a-zA-Z]+|\\[\W_]"
)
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
            values = {key(f.key): strings.get(f.value.lower(), f.value) for f in block.fields}
            yield _record(origin, block.key, {k: _unwrapped(v) for k, v in values.items()})


def _record(origin: str, entry_key: str, values: dict[str, str]) -> Record:
    cited = cited_in(" ".join(values.pop("references", "").split()))
    listed = values.pop("citedreferences", "")
    cited += cited_in(re.sub(r"(?<!\.)\n", " ", _plain(listed)))
    raw = {name: [" ".join(_plain(value).split())] for name, value in values.items()}
    if "authorkeywords" in raw or raw.get("source") == ["Scopus"]:
        raw["keywordsplus"] = raw.pop("keywords", [])
    fields = TAGS.apply(raw)
    fields["authors"] = [
        name for names in fields["authors"] for name in names.split(" and ") if name != "others"
    ]
    if not any(";" in words for words in fields["keywords"]):
        fields["keywords"] = [word for words in fields["keywords"] for word in words.split(",")]
    return Record(origin, fields | {"key": [entry_key]}, cited)


def _unwrapped(value: str) -> str:
    return value[1:-1] if value[:1] + value[-1:] in ("{}", '""') else value


def _plain(text: str) -> str:
    """Exports leave "%", "&" and "$" bare, so only the commands themselves are read as LaTeX."""
    if "\\" in text:
        text = _COMMAND.sub(lambda found: _LATEX.latex_to_text(found[0]), text)
    return text.replace("{", "").replace("}", "")
