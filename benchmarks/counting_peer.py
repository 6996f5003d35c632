"""Files to counts as a user of lxml and scikit-learn would write it. No evipath code runs here."""

import csv
import gzip
import re
import tarfile
from collections.abc import Callable, Collection, Iterable, Iterator
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import Stemmer
from lxml import etree
from sklearn.feature_extraction.text import CountVectorizer


class Text(NamedTuple):
    id: str
    text: str
    labels: tuple[str, ...]


def read_webkb(folder: Path) -> Iterator[Text]:
    """The visible text of each page. It reads no links, and keeps a page that occurs twice."""
    parser = etree.HTMLParser(encoding="iso-8859-1", remove_comments=True)
    headers = re.compile(rb"\A(?:(?:HTTP/|[\w-]+:).*\n)*")
    with tarfile.open(folder / "webkb.tar.xz") as archive:
        for member in archive:
            if stream := archive.extractfile(member):
                root = etree.fromstring(headers.sub(b"", stream.read()) or b" ", parser)
                text = ""
                if root is not None:
                    etree.strip_elements(root, "script", "style", with_tail=False)
                    text = " ".join(root.itertext())
                _, label, _, name = member.name.split("/")[-4:]
                yield Text(name.replace("^", "/"), text, (label,))


def read_reuters(folder: Path) -> Iterator[Text]:
    """The title, dateline and body of each story."""
    parser = etree.XMLParser(encoding="iso-8859-1", recover=True)
    for path in sorted(folder.glob("*.sgm*")):
        data = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
        stories = re.sub(rb"&#\d+;", b"", data[data.index(b"<REUTERS") :])
        for story in etree.fromstring(b"<all>" + stories + b"</all>", parser):
            text = " ".join(part.text or "" for part in story.iter("TITLE", "DATELINE", "BODY"))
            topics = tuple(topic.text for topic in story.iterfind("TOPICS/D"))
            yield Text(story.get("NEWID"), text, topics)


def read_debian(folder: Path) -> Iterator[Text]:
    """It reads no links."""
    with gzip.open(folder / "documents.csv.gz", "rt", encoding="utf-8", newline="") as file:
        for row in csv.DictReader(file):
            yield Text(row["id"], f"{row['summary']} {row['description']}", (row["label"],))


READERS: dict[str, Callable[[Path], Iterator[Text]]] = {
    "webkb": read_webkb,
    "reuters": read_reuters,
    "debian": read_debian,
}


def stemming(stop_words: Collection[str]) -> Callable[[str], list[str]]:
    """An analyzer for a vectorizer: English Snowball stems, each word stemmed only once."""
    words = re.compile(r"[^\W_]+").findall
    stem = cache(Stemmer.Stemmer("english", 0).stemWord)
    return lambda text: [stem(word) for word in words(text.lower()) if word not in stop_words]


def count(texts: Iterable[Text], stop_words: Collection[str]) -> Any:
    """A sparse matrix of documents by terms."""
    return CountVectorizer(analyzer=stemming(stop_words)).fit_transform(t.text for t in texts)
