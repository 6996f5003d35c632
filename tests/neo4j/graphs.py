"""A small corpus, and ways to look at a store and a server from outside."""

import os

import neo4j

from evipath import Document
from evipath.graph.store import Relation
from evipath.queries import lookup

WORDS = {"sky": "comet orbit star planet moon", "soil": "root seed leaf stem bloom"}


def papers(count=12, extra=""):
    """Two classes in turn. Each paper cites the next of its class; the last two have no label."""
    documents = []
    for at in range(count):
        label = list(WORDS)[at % 2]
        words = WORDS[label].split()
        fields = {"title": f"{words[at % 5]} {words[0]}", "abstract": f"{words[at % 3]} {extra}"}
        labels = (label,) if at < count - 2 else ()
        documents.append(Document(f"p{at}", fields, labels, (f"p{at + 2}",)))
    return documents


def connect(url):
    return neo4j.GraphDatabase.driver(url, auth=("neo4j", os.environ["NEO4J_PASSWORD"]))


def cypher(url, query, **parameters):
    with connect(url) as driver:
        return [record.values() for record in driver.execute_query(query, parameters).records]


def whole_documents(store):
    """Each document with its labels and the edges to its terms, free of the store's numbers."""
    with store.reading():
        nodes, terms, paths = map(store.names, ("node", "term", "path"))
        found = {each.id: (each, set()) for each in lookup.labelled_documents(store)}
        for node, term, path, count in store.edges(Relation.CONTAINS, store.document_numbers()):
            found[nodes[node]][1].add((terms[term], paths[path], int(count)))
    return found


def contents(store):
    with store.reading():
        links = sorted(lookup.links(store))
        vocabulary = {store.names("path")[at]: n for at, n in store.vocabulary_sizes().items()}
        return whole_documents(store), links, store.labellings(), store.totals(), vocabulary


def confidences(collection, ids=None, feed="auto"):
    predictions = collection.classify(ids, "rules", feed=feed)
    return predictions.ids, predictions.classes, predictions.confidences.round(9).tolist()
