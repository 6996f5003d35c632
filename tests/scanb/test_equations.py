from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.naive_bayes import MultinomialNB

from evipath import Document, InputError, Scanb
from tests.scanb.trees import CLASSES, FIXED, TEXT_PATHS, forest, lineage, twin_confidences

SETTINGS = [
    *(Scanb(weighting) for weighting in FIXED),
    Scanb("split", structure=False, smoothing=1.0),
    Scanb("split", attributes=False),
    Scanb(weights={"R": 0.5, "R/BODY": 3, "R/BODY/P": 0.25, "R/NOTE": 0}),
    Scanb("root", weights={"R/BODY": 2, "R/BODY/@kind": 1.5}),
]


def assert_agrees_with_twin(collection, documents, asked):
    for scanb in SETTINGS:
        expected = [twin_confidences(documents, each, scanb) for each in asked]
        for feed in ("live", "snapshot"):
            found = collection.classify([each.id for each in asked], scanb, feed=feed).confidences
            assert_allclose(found, expected, rtol=1e-4, atol=1e-9, err_msg=f"{scanb}, {feed}")


@pytest.mark.parametrize("several", [False, True])
@pytest.mark.parametrize(
    ("weighting", "paths"), [("split", ("BODY",)), ("flat", ("BODY",)), ("flat", TEXT_PATHS)]
)
def test_equals_multinomial_nb(holding, weighting, paths, several):
    documents = forest(1, several, paths=paths)
    counts = CountVectorizer().fit_transform(" ".join(each.fields.values()) for each in documents)
    truth = np.array([[label in each.labels for label in CLASSES] for each in documents])
    known = truth.any(axis=1)

    def probabilities(targets):
        return MultinomialNB(alpha=0.7).fit(counts[known], targets).predict_proba(counts[~known])

    if several:
        expected = np.column_stack([probabilities(column)[:, 1] for column in truth[known].T])
    else:
        expected = probabilities(truth[known].argmax(axis=1))
    found = holding(documents).classify(method=Scanb(weighting, smoothing=0.7))
    assert_allclose(found.confidences, expected, rtol=1e-9)


@pytest.mark.parametrize("several", [False, True])
@pytest.mark.parametrize("seed", range(2))
def test_agrees_with_the_twin_on_labelled_and_unlabelled_documents(holding, seed, several):
    documents = forest(seed, several)
    assert_agrees_with_twin(holding(documents), documents, documents[:12])


@pytest.mark.parametrize("several", [False, True])
@pytest.mark.parametrize("labels", [(), ("b",)])
def test_a_path_that_no_other_labelled_document_has_backs_off(holding, labels, several):
    fields = {
        "R/BODY/P/NEW": "w0 w1",
        "R/BODY/P/NEW/DEEP": "w0 w3 w99",
        "R/BODY/P/@new": "x",
        "OTHER/ROOT": "w6",
    }
    elements = {above: 1 for path in fields for above in lineage(path)}
    odd = Document("odd", fields, labels, elements=elements)
    documents = [*forest(3, several), odd]
    assert_agrees_with_twin(holding(documents), documents, [odd, documents[0]])


def test_an_unstored_document_backs_off_too(holding):
    collection, scanb = holding(forest(4)), Scanb("split", structure=False)
    new = [Document("new", {path: "w0 w1 w3"}) for path in ("R/BODY/NEW/DEEP", "R/BODY", "R/HEAD")]
    for feed in ("live", "snapshot"):
        deep, body, head = (collection.classify(one, scanb, feed=feed).confidences for one in new)
        assert_allclose(deep, body)
        assert not np.allclose(deep, head)


def test_figure_3_and_equation_7(holding):
    def story(id, title, body, *labels, titles=1):
        fields = {"FILE/REUTERS/@ID": id, "FILE/REUTERS/TITLE": title, "FILE/REUTERS/BODY": body}
        elements = {"FILE": 1, "FILE/REUTERS": 1, "FILE/REUTERS/TITLE": titles}
        return Document(id, fields, labels, elements=elements)

    stories = [
        story("1", "texte1 texte1", "texte2 texte3", "earn", titles=2),
        story("2", "texte3", "texte2 texte2 texte2", "acq"),
        story("21", "texte1", "texte2"),
    ]
    w1, w2 = 2, 0.5
    # Add-one estimates. FILE and REUTERS are only children; neither class has seen ID = 21.
    # In order: the prior, the ID, TITLE and its text, BODY and its text.
    earn = 1 / 2 * 1 / 4 * (3 / 5 * 3 / 4) ** w1 * (2 / 5 * 2 / 4) ** w2
    acq = 1 / 2 * 1 / 4 * (2 / 4 * 1 / 3) ** w1 * (2 / 4 * 4 / 5) ** w2
    scanb = Scanb(weights={"TITLE": w1, "BODY": w2}, smoothing=1.0)
    prediction = holding(stories).classify("21", scanb)[0]
    assert prediction.labels == ("earn",)
    assert prediction.confidence == pytest.approx(earn / (earn + acq))


@pytest.mark.parametrize("weighting", FIXED)
def test_a_new_label_counts_at_once(holding, weighting):
    documents, scanb = forest(5), Scanb(weighting)
    collection, asked = holding(documents), documents[11]
    before = collection.classify(asked.id, scanb, feed="snapshot").confidences[0]
    collection.label(documents[5].id, "a")
    documents[5] = replace(documents[5], labels=("a",))
    for feed in ("live", "snapshot"):
        after = collection.classify(asked.id, scanb, feed=feed).confidences[0]
        assert_allclose(after, twin_confidences(documents, asked, scanb), rtol=1e-4)
        assert not np.array_equal(after, before)


def test_bad_weights_are_named(holding):
    with pytest.raises(InputError, match="there is no path 'TAIL'"):
        holding(forest(0)).classify(method=Scanb(weights={"TAIL": 2}))
    with pytest.raises(InputError, match="the weight of HEAD"):
        Scanb(weights={"HEAD": -1})
    with pytest.raises(InputError, match="flat has no paths"):
        Scanb("flat", weights={"HEAD": 2})
