"""Three papers, written out as each database would. The abstracts and database ids are ours."""

import csv
import io
import json
from typing import NamedTuple


class Paper(NamedTuple):
    number: int
    surname: str
    given: str
    year: int
    title: str
    venue: str
    short: str
    volume: int
    page: int
    doi: str
    abstract: str = ""
    subject: str = ""
    cites: tuple = ()


BELL = "Bell System Technical Journal", "Bell Syst. Tech. J."
NYQUIST = Paper(
    4, "Nyquist", "Harry", 1924, "Certain factors affecting telegraph speed", *BELL, 3, 324, ""
)
SHANNON = Paper(
    1, "Shannon", "Claude", 1948, "A mathematical theory of communication", *BELL, 27, 379,
    "10.1002/j.1538-7305.1948.tb01338.x", "Entropy bounds a noisy channel.", "Theory", (NYQUIST,),
)  # fmt: skip
HAMMING = Paper(
    2, "Hamming", "Richard", 1950, "Error detecting and error correcting codes", *BELL, 29, 147,
    "10.1002/j.1538-7305.1950.tb00463.x", "Parity checks mend a naïve word.", "Codes", (SHANNON,),
)  # fmt: skip
HUFFMAN = Paper(
    3, "Huffman", "David", 1952, "A method for the construction of minimum-redundancy codes",
    "Proceedings of the IRE", "Proc. IRE", 40, 1098, "10.1109/JRPROC.1952.273898",
    "Rare messages get longer words.", "Codes", (SHANNON, NYQUIST),
)  # fmt: skip
PAPERS = SHANNON, HAMMING, HUFFMAN


def _wos_reference(p):
    source = p.short.upper().replace(".", "")
    return f"{p.surname} {p.given[0]}, {p.year}, {source}, V{p.volume}, P{p.page}"


def _old_scopus(p):
    return (
        f"{p.surname}, {p.given[0]}., {p.title} ({p.year}) {p.short}, {p.volume} (3), p. {p.page}"
    )


def _wos_tags(p):
    return {
        "PT": "J", "AU": f"{p.surname}, {p.given[0]}", "TI": p.title, "SO": p.venue.upper(),
        "DE": "signals; noise", "AB": p.abstract, "CR": "; ".join(map(_wos_reference, p.cites)),
        "PY": p.year, "VL": p.volume, "BP": p.page, "DI": p.doi, "WC": p.subject, "SC": p.subject,
        "UT": f"WOS:00{p.number}",
    }  # fmt: skip


def wos(papers):
    lines = ["FN Clarivate Analytics Web of Science", "VR 1.0"]
    for tags in map(_wos_tags, papers):
        tags["CR"] = tags["CR"].replace("; ", "\n   ")
        tags["TI"] = tags["TI"].replace(" ", "\n   ", 1)
        lines += [f"{tag} {value}" for tag, value in tags.items() if value] + ["ER", ""]
    return "\n".join([*lines, "EF"])


def wos_tab(papers):
    rows = ["\t".join(map(str, _wos_tags(p).values())) + "\t" for p in papers]
    return "\n".join(["\t".join(_wos_tags(SHANNON)), *rows]) + "\n"


def scopus(papers):
    text = io.StringIO()
    writer = csv.writer(text, quoting=csv.QUOTE_ALL, lineterminator="\n")
    header = "Authors,Title,Year,Source title,Volume,Page start,DOI,Abstract,References,EID"
    writer.writerow(header.split(","))
    for p in papers:
        cited = "; ".join(
            f"{c.surname} {c.given[0]}., {c.title}, {c.short}, {c.volume}, ({c.year})"
            for c in p.cites
        )
        abstract = f"{p.abstract} © {p.year} The Publisher."
        name, eid = f"{p.surname} {p.given[0]}.", f"2-s2.0-{p.number}"
        writer.writerow(
            [name, p.title, p.year, p.venue, p.volume, p.page, p.doi, abstract, cited, eid]
        )
    return text.getvalue()


def ris(papers):
    return "".join(
        f"TY  - JOUR\nTI  - {p.title}\nT2  - {p.venue}\nVL  - {p.volume}\nSP  - {p.page}\n"
        f"PY  - {p.year}\nDO  - https://doi.org/{p.doi}\nAU  - {p.given[0]}. {p.surname}\n"
        f"AB  - {p.abstract}\nN1  - References: " + ";\n".join(map(_old_scopus, p.cites))
        + "\nN1  - Export Date: 2020\nER  - \n\n"
        for p in papers
    )  # fmt: skip


def bibtex(papers):
    entries = "".join(
        f"@article{{key{p.number},\n author = {{{p.surname}, {p.given}}},\n title = {{{{{p.title}}}}},\n"
        f' journal = "{p.venue}", year = {p.year}, volume = {{{p.volume}}}, pages = {{{p.page}--9999}},\n'
        f" doi = {{{p.doi}}}, abstract = {{{p.abstract}}}, note = {{a}}, note = {{b}},\n"
        f" references = {{{'; '.join(map(_old_scopus, p.cites))}}}\n}}\n"
        for p in papers
    )
    return entries.replace("ï", '{\\"\\i}')


def medline(papers):
    return "".join(
        f"PMID- 90{p.number}\nOWN - NLM\nVI  - {p.volume}\nDP  - {p.year} Jul\nTI  - "
        + p.title.replace(" ", " \n      ", 1)
        + f".\nPG  - {p.page}-99\nAB  - {p.abstract}\nFAU - {p.surname}, {p.given}\nJT  - {p.venue}\n"
        f"MH  - Humans\nMH  - {p.subject}/*history\nAID - {p.doi} [doi]\nSO  - {p.short}\n\n"
        for p in papers
    )


def pubmed(papers):
    def article(p):
        cited = "".join(
            f"<Reference><Citation>{c.short} {c.year};{c.volume}(3):{c.page}-99</Citation></Reference>"
            for c in p.cites
        )
        return f"""<PubmedArticle><MedlineCitation><PMID>90{p.number}</PMID><Article>
<Journal><JournalIssue><Volume>{p.volume}</Volume><PubDate><Year>{p.year}</Year></PubDate>
</JournalIssue><Title>{p.venue}</Title></Journal>
<ArticleTitle><i>{p.title[:3]}</i>{p.title[3:]}.</ArticleTitle>
<Pagination><MedlinePgn>{p.page}-99</MedlinePgn></Pagination>
<Abstract><AbstractText>{p.abstract}</AbstractText></Abstract><AuthorList><Author>
<LastName>{p.surname}</LastName><ForeName>{p.given}</ForeName></Author></AuthorList></Article>
<MeshHeadingList><MeshHeading><DescriptorName>{p.subject}</DescriptorName></MeshHeading>
</MeshHeadingList></MedlineCitation><PubmedData><ArticleIdList>
<ArticleId IdType="doi">{p.doi}</ArticleId></ArticleIdList>
<ReferenceList>{cited}</ReferenceList></PubmedData></PubmedArticle>"""

    return f"<PubmedArticleSet>{''.join(map(article, papers))}</PubmedArticleSet>"


def jats(papers):
    def numbers(p):
        return f"<volume>{p.volume}</volume><fpage>{p.page}</fpage>"

    def name(p):
        return f"<name><surname>{p.surname}</surname><given-names>{p.given}</given-names></name>"

    def article(p):
        cited = "".join(
            f"<ref><element-citation>{name(c)}<source>{c.short}</source><year>{c.year}</year>"
            f"{numbers(c)}</element-citation></ref>"
            for c in p.cites
        )
        return f"""<article><front><journal-meta><journal-title>{p.venue}</journal-title>
</journal-meta><article-meta><article-id pub-id-type="doi">{p.doi}</article-id>
<title-group><article-title>{p.title}</article-title></title-group>
<contrib-group><contrib contrib-type="author">{name(p)}</contrib></contrib-group>
<pub-date><year>{p.year}</year></pub-date>{numbers(p)}<abstract><p>{p.abstract}</p></abstract>
</article-meta></front><body><sec><title>Method</title><p>Relays.</p></sec></body>
<back><ref-list>{cited}</ref-list></back></article>"""

    return f"<pmc-articleset>{''.join(map(article, papers))}</pmc-articleset>"


def tei(papers):
    def details(p, doi=""):
        return f"""<biblStruct><analytic><title>{p.title}</title><author><persName>
<forename>{p.given}</forename><surname>{p.surname}</surname></persName></author></analytic>
<monogr><title>{p.venue}</title><imprint><date when="{p.year}"/></imprint></monogr>
<idno type="DOI">{doi}</idno></biblStruct>"""

    body = "".join(
        f"""<TEI><teiHeader><fileDesc><titleStmt><title>{p.title}</title></titleStmt>
<sourceDesc>{details(p, p.doi)}</sourceDesc></fileDesc>
<profileDesc><abstract><p>{p.abstract}</p></abstract></profileDesc></teiHeader>
<text><body><div><p>Relays.</p></div></body>
<back><listBibl>{"".join(map(details, p.cites))}</listBibl></back></text></TEI>"""
        for p in papers
    )
    return f'<teiCorpus xmlns="http://www.tei-c.org/ns/1.0">{body}</teiCorpus>'


def openalex_works(papers):
    return [
        {
            "id": f"https://openalex.org/W7000{p.number}",
            "doi": f"https://doi.org/{p.doi}",
            "title": p.title,
            "publication_year": p.year,
            "authorships": [{"author": {"display_name": f"{p.given} {p.surname}"}}],
            "primary_location": {"source": {"display_name": p.venue}},
            "primary_topic": {"display_name": p.subject, "field": {"display_name": "Computing"}},
            "keywords": [{"display_name": p.subject}],
            "abstract_inverted_index": {w: [at] for at, w in enumerate(p.abstract.split())},
            "referenced_works": [f"https://openalex.org/W7000{c.number}" for c in p.cites],
        }
        for p in papers
    ]


def openalex(papers):
    return "".join(json.dumps(work) + "\n" for work in openalex_works(papers))


def openalex_page(papers):
    return json.dumps({"meta": {"count": 3}, "results": openalex_works(papers)}, indent=1)


def openalex_list(papers):
    return json.dumps(openalex_works(papers))


WITH_REFERENCES = wos, wos_tab, scopus, ris, bibtex, pubmed, jats, tei, openalex
WRITERS = (*WITH_REFERENCES, openalex_page, openalex_list, medline)
