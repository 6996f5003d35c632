"""OpenAlex works: pages of the API, lists, single works, and the JSON Lines of its snapshots."""

from __future__ import annotations

from functools import partial

from evipath.loaders.exports.objects import Object, flattened, records_in, values_at
from evipath.loaders.exports.records import Record, corpus_of
from evipath.loaders.files import InputFile
from evipath.loaders.options import LoadOptions
from evipath.support.records import Citation, Corpus
from evipath.text.identifiers import identifier

_WORK = r'"id"\s*:\s*"https://openalex\.org/W'


def read(file: InputFile, options: LoadOptions) -> Corpus:
    records = records_in(
        file, "an OpenAlex work", lambda page: page.get("results", [page]), _record, _WORK
    )
    return corpus_of(records, file.name, "OpenAlex", options)


def _record(origin: str, work: Object) -> Record:
    found = partial(values_at, work)
    places = (work.get("abstract_inverted_index") or {}).items()
    work["abstract"] = work.get("abstract") or " ".join(
        word for _, word in sorted((at, word) for word, ats in places for at in ats)
    )
    values = flattened(work, without="abstract_inverted_index")  # The abstract stands for it.
    work["major"] = [term for term in work.get("mesh") or () if term.get("is_major_topic")]
    fields = {
        "title": found("title", "display_name"),
        "abstract": found("abstract"),
        "indexkeywords": found("keywords.display_name", "keywords.keyword"),
        "authors": found("authorships.author.display_name", "authorships.raw_author_name"),
        "venue": found("primary_location.source.display_name", "host_venue.display_name"),
        "year": found("publication_year"),
        "volume": found("biblio.volume"),
        "page": found("biblio.first_page"),
        "doi": found("doi", "ids.doi"),
        "pmid": found("ids.pmid"),
        "ids": found("id") + found("ids.pmcid"),
        "type": found("type"),
        "mesh": found("mesh.descriptor_name"),
        "majormesh": found("major.descriptor_name"),
        "topic": found("primary_topic.display_name") or found("topics.display_name")[:1],
        "topics": found("topics.display_name", "primary_topic.display_name"),
        "concepts": found("concepts.display_name"),
    }
    for level in "subfield", "field", "domain":
        fields[level] = found(f"primary_topic.{level}.display_name")
    cited = [Citation((identifier(id) or id,)) for id in found("referenced_works")]
    return Record(origin, fields, cited, values)
