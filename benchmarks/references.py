"""Reference matching on real exports. DOIs are the truth, and are then hidden from the matcher."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from benchmarks.corpora import data_root
from benchmarks.measures import report, verdict
from evipath.ingest.references import match
from evipath.loaders import LoadOptions, read

CORPORA = ()
EXPORTS = (
    "wos_plaintext/bit-pattern-savedrecs.txt",
    "bibtex/wos_m.bib",
    "ris/scopus.ris",
    "bibtex/scopus.bib",
    "scopus_csv/scopus.csv",
)


class Score(NamedTuple):
    records: int
    citations: int
    by_doi: int
    found_again: int
    wrong: int
    """References with a DOI that, without it, go to a record that has another."""

    @property
    def recall(self) -> float:
        return self.found_again / self.by_doi

    @property
    def precision(self) -> float:
        return self.found_again / (self.found_again + self.wrong)


def score(path: Path) -> Score:
    works = {each.id: each.work for each in read([path], LoadOptions()).documents if each.work}
    own = {id: work.own for id, work in works.items()}
    pairs = [(id, cited) for id, work in works.items() for cited in work.cited]
    given = match({id: work.cited for id, work in works.items()}, own).ids
    hidden = {id: [cited._replace(ids=()) for cited in work.cited] for id, work in works.items()}
    blind = match(hidden, own).ids
    by_doi = {doi: id for id, work in own.items() for doi in work.ids if doi.startswith("10.")}
    truth, found = set(), set()
    for id, cited in pairs:
        if dois := [doi for doi in cited.ids if doi.startswith("10.")]:
            truth |= {(id, by_doi[doi]) for doi in dois if by_doi.get(doi, id) != id}
            guess = blind[cited._replace(ids=())]
            if guess != id and guess in by_doi.values():
                found.add((id, guess))
    citations = {(id, given[cited]) for id, cited in pairs if given[cited] in own.keys() - {id}}
    return Score(len(own), len(citations), len(truth), len(truth & found), len(found - truth))


def run(corpora: Sequence[str]) -> str:
    rows = []
    for name in EXPORTS:
        of = score(data_root() / "formats" / name)
        recall, precision = (f"{of.recall:.4f}", f"{of.precision:.4f}") if of.by_doi else ("", "")
        if name == EXPORTS[0]:
            recall += f" ({verdict(of.recall, 0.9)})"
            precision += f" ({verdict(of.precision, 0.99)})"
        counts = {"records": of.records, "citations": of.citations, "by DOI": of.by_doi}
        rows.append(
            {"export": name.rpartition("/")[2]}
            | {column: f"{count:,}" for column, count in counts.items()}
            | {"found without DOIs": recall or "no DOIs", "precision": precision or "no DOIs"}
        )
    return report(
        rows,
        "Citations among each export's own records. Precision is over the references that have a "
        "DOI, matched with it removed. The exports are samples from python-bibx and pybibx.",
        with_hardware=False,
    )
