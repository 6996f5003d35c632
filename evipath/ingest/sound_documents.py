"""Treat a record that was read, but that no store could keep, as any other bad record."""

from __future__ import annotations

from dataclasses import replace

from evipath.ingest.validation import check_document, checked
from evipath.loaders.bad_records import bad_record
from evipath.support.errors import InputError
from evipath.support.records import Corpus, Document


def only_sound(corpus: Corpus) -> Corpus:
    """Of two records that share an id and contradict each other, the later is the bad one."""
    sound = []
    by_id: dict[str, Document] = {}
    for document in corpus.documents:
        try:
            check_document(document)
            if not document.work:  # Records of exports are merged by rules of their own.
                earlier = by_id.get(document.id)
                both = earlier and checked(Corpus([earlier, document])).documents[0]
                by_id[document.id] = both or document
        except InputError as error:
            bad_record(error)
        else:
            sound.append(document)
    return replace(corpus, documents=sound)
