import json
import tempfile
from pathlib import Path

import pytest

import evipath


@pytest.fixture
def load(tmp_path, fresh):
    def into_new_store(*texts, as_folder=False, **options):
        folder = Path(tempfile.mkdtemp(dir=tmp_path))
        paths = [folder / f"file{number}" for number in range(len(texts))]
        for path, text in zip(paths, texts, strict=True):
            path.write_text(text if isinstance(text, str) else json.dumps(text, indent=1), "utf-8")
        collection = fresh()
        collection.load(*([folder] if as_folder else paths), **options)
        return collection

    return into_new_store


def endnote(*records):
    inner = "".join(f"<record>{record}</record>" for record in records)
    return f'<?xml version="1.0"?><xml><records>{inner}</records></xml>'


def styled(title, more=""):
    return (
        '<rec-number>1</rec-number><ref-type name="Journal Article">17</ref-type><titles><title>'
        f'<style face="bold">{title[:2]}</style><style font="default">{title[2:]}</style>'
        f"</title></titles><research-notes><style>too old</style></research-notes>{more}"
    )


@pytest.mark.parametrize("options", [{}, {"id": "rec-number"}, {"record": "record"}])
def test_endnote_numbers_fonts_and_notes_count_for_nothing(options, load):
    collection = load(endnote(styled("Salt marsh birds")), **options)
    other = load(endnote(styled("Salt marsh birds")), endnote(styled("Peat fires")), **options)
    assert len(other.ids()) == 2
    [id] = collection.ids()
    assert collection.document(id).fields == {"title": "Salt marsh birds"}


def test_endnote_xml_as_mendeley_writes_it(load):
    text = endnote(
        "<contributors><authors><author>Reed, Ann</author></authors><secondary-authors><author>"
        "Editor, Ed</author></secondary-authors></contributors><titles><title>Peat fires</title>"
        "</titles><periodical><full-title>Bog Notes</full-title></periodical><keywords><keyword>"
        "peat</keyword><keyword>fire</keyword></keywords><label>Reed2001</label>"
        "<electronic-resource-num>10.5555/Peat</electronic-resource-num>"
        "<accession-num>77</accession-num><remote-database-provider>NLM</remote-database-provider>"
    )
    paper = load(text).document("pmid:77")
    assert (paper.id, paper.labels) == ("10.5555/peat", ())
    assert paper.fields == {
        "title": "Peat fires",
        "keywords": "peat\nfire",
        "@author": "Reed A",
        "@venue": "Bog Notes",
    }
    assert load(text, label="label").document(paper.id).labels == ("Reed2001",)
    assert set(load(text, label="keywords/keyword").document(paper.id).labels) == {"peat", "fire"}


def test_csl_items_are_not_known_by_their_running_ids(load):
    item = {"id": "ITEM-1", "type": "book", "issued": {"date-parts": [["1999", 2]]}}
    author = [{"family": "Reed", "given": "Ann"}]
    collection = load(
        [item | {"title": "Peat fires", "author": author, "note": "dull\nPMID: 77"}],
        [item | {"title": "Salt marsh birds", "keyword": "salt, birds"}],
        [item | {"title": "Dune grasses"}],
    )
    assert len(collection.ids()) == 3
    assert collection.document("pmid:77").fields == {"title": "Peat fires", "@author": "Reed A"}
    assert collection.document("Salt marsh birds").fields["keywords"] == "salt\nbirds"


WORKS = [
    {
        "DOI": "10.5555/A",
        "title": ["Peat fires"],
        "abstract": "<jats:title>Abstract</jats:title><jats:p>One.</jats:p><jats:p>Two.</jats:p>",
    },
    {"DOI": "10.5555/b", "title": ["Dunes"], "reference": [{"key": "1", "DOI": "10.5555/A"}]},
]


@pytest.mark.parametrize(
    "text",
    [
        {"status": "ok", "message-type": "work-list", "message": {"items": WORKS}},
        {"items": WORKS},
        WORKS,
        "\n".join(json.dumps({"message-type": "work", "message": work}) for work in WORKS),
    ],
)
def test_crossref_works_and_their_references(text, load):
    collection = load(text)
    assert collection.neighbourhood("10.5555/b") == ["10.5555/a"]
    assert collection.document("10.5555/a").fields["abstract"] == "One. Two."


def test_openalex_with_selected_fields(load):
    works = [{"type": "article", "title": "Peat", "id": "https://openalex.org/W100001"}]
    assert load({"meta": {}, "results": works}).ids() == load(works).ids() == ["W100001"]


def harvest(*records):
    return (
        '<OAI-PMH xmlns="http://www.openarchives.org/OAI/2.0/"><ListRecords>'
        f"{''.join(records)}</ListRecords></OAI-PMH>"
    )


def harvested(id, metadata=""):
    header = "<header>" if metadata else '<header status="deleted">'
    inner = metadata and f"<metadata>{metadata}</metadata>"
    return f"<record>{header}<identifier>{id}</identifier></header>{inner}</record>"


def dublin_core(title):
    return (
        '<o:dc xmlns:o="http://www.openarchives.org/OAI/2.0/oai_dc/" '
        f'xmlns:dc="http://purl.org/dc/elements/1.1/"><dc:title>{title}</dc:title>'
        "<dc:subject>bogs</dc:subject><dc:relation>doi:10.5555/other</dc:relation></o:dc>"
    )


def test_a_harvest_is_read_without_its_deleted_records(load):
    text = harvest(
        harvested("oai:x:1", dublin_core("Peat")),
        harvested("oai:x:2", dublin_core("Dunes")),
        harvested("oai:x:3"),
    )
    collection = load(
        text,
        harvest(harvested("oai:x:2"), harvested("oai:x:4", dublin_core("Mud"))),
        as_folder=True,
    )
    assert collection.ids() == ["oai:x:1", "oai:x:4"]
    assert collection.document("oai:x:1").labels == ()
    assert load(text, label="subject").document("oai:x:1").labels == ("bogs",)
    assert load(text, record="record", id="header/identifier").ids() == ["oai:x:1", "oai:x:2"]


def marc(id, status="n", tag="245"):
    return (
        f"<record><leader>00000{status}am a2200000 a 4500</leader>"
        f'<controlfield tag="001">{id}</controlfield><datafield tag="{tag}">'
        f'<subfield code="a">&#152;The&#156; bog of {id} /</subfield></datafield></record>'
    )


def test_marc_records_that_are_deleted_or_of_another_dialect(load):
    collection = load(f"<collection>{marc('a')}{marc('b', status='d')}</collection>")
    assert collection.ids() == ["a"]
    assert collection.document("a").title == "The bog of a"
    with pytest.raises(evipath.InputError, match="UNIMARC"):
        load(f"<collection>{marc('a', tag='200')}</collection>")


def pubmed(*parts):
    return f"<PubmedArticleSet>{''.join(parts)}</PubmedArticleSet>"


def article(pmid, title="Peat", more=""):
    return (
        f"<PubmedArticle><MedlineCitation><PMID>{pmid}</PMID><Article><ArticleTitle>{title} {pmid}"
        f"</ArticleTitle></Article>{more}</MedlineCitation></PubmedArticle>\n"
    )


def test_pubmed_deletes_only_what_came_before(load):
    deletion = "<DeleteCitation><PMID>2</PMID><PMID>3</PMID></DeleteCitation>"
    files = pubmed(article(1), article(2), article(3)), pubmed(deletion), pubmed(article(3))
    assert load(*files, as_folder=True).ids() == ["pmid:1", "pmid:3"]


def test_another_abstract_stands_in_and_english_comes_first(load):
    others = (
        '<OtherAbstract Language="fre"><AbstractText>Tourbe.</AbstractText></OtherAbstract>'
        '<OtherAbstract Language="eng"><AbstractText>It burns.</AbstractText></OtherAbstract>'
    )
    assert (
        load(pubmed(article(1, more=others))).document("pmid:1").fields["abstract"] == "It burns."
    )


def test_jats_references_in_parts_and_formulas(tmp_path):
    from evipath.loaders import sources
    from evipath.loaders.options import LoadOptions

    def work(name, tag="element-citation"):
        return f'<{tag}><source>S</source><pub-id pub-id-type="doi">10.5555/{name}</pub-id></{tag}>'

    path = tmp_path / "a.nxml"
    path.write_text(
        "<article><front><article-meta><contrib><string-name>Ann Reed</string-name></contrib>"
        r"</article-meta></front><body><p>So <tex-math>\documentclass{minimal}\begin{document}y"
        r"\end{document}</tex-math></p></body><back><ref-list>"
        f"<ref>{work('a')}{work('b')}</ref><ref><citation-alternatives>{work('c')}"
        f"{work('c', 'mixed-citation')}</citation-alternatives></ref></ref-list></back></article>"
    )
    [paper] = sources.read([path], LoadOptions()).documents
    assert paper.fields == {"@author": "Reed A", "body": "So y"}
    assert [cited.ids for cited in paper.work.cited] == [(f"10.5555/{name}",) for name in "abc"]


BAD_LINES = "\n".join(json.dumps(work) for work in (WORKS[0], {"DOI": "x"}, WORKS[1]))


@pytest.mark.parametrize(
    "text",
    [
        pubmed(article(1), article(2, "R & D"), article(3), article(4, "<i>")),
        pubmed(article(1), article(2)[:60], article(3)),
        harvest(*(harvested(t, dublin_core(t)) for t in ("Peat", "R & D", "Mud"))),
        BAD_LINES.replace('"x"}', '"x'),
        [WORKS[0], {"title": "Mud", "author": [7]}, WORKS[1]],
    ],
)
def test_a_bad_record_stops_the_load_unless_it_is_skipped(text, load):
    with pytest.raises(evipath.InputError, match=r"record 2\b.*--skip-bad"):
        load(text)
    assert len(load(text, skip_bad=True).ids()) == 2


def test_a_bad_record_far_into_a_file_loses_no_other(load):
    padding = f"<!--{' ' * 30_000}-->"
    text = pubmed(*(article(n, "R & D" if n == 14 else "Peat", padding) for n in range(1, 31)))
    with pytest.raises(evipath.InputError, match=r"record 14\b"):
        load(text)
    assert set(load(text, skip_bad=True).ids()) == {f"pmid:{n}" for n in range(1, 31) if n != 14}


def test_decisions_in_endnote_keywords_are_labels_and_not_evidence(load):
    tagged = "<keywords><keyword>bogs</keyword><keyword>{}</keyword></keywords>"
    collection = load(
        endnote(
            styled("Peat fires", tagged.format("Include")),
            styled("Dune grasses", tagged.format("Exclude")),
        )
    )
    paper = collection.document("Peat fires")
    assert (len(paper.labels), paper.fields["keywords"]) == (1, "bogs")
    assert paper.labels != collection.document("Dune grasses").labels
