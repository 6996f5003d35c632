"""With the real model, which comes from the hub once and then from its cache."""

import os
import pty
import shutil
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

import evipath
from evipath.encoder import files, model
from evipath.engine.evaluation import cross_validate, splits
from evipath.engine.fused import meanings
from evipath.verbs import vectors
from evipath.verbs.workspace import Request
from tests.conftest import DEMO, skip_unless_ci

WITHOUT = evipath.Fused(("linear", "scanb", "rules", "links", "neighbours", "mixing"))
UNSEEN_WORDS = evipath.Document("new", {"title": "Pulsars, quasars, nebulae"})


@pytest.fixture(scope="module", autouse=True)
def found():
    try:
        return files.find(files.DEFAULT_MODEL)
    except evipath.EncoderError as error:
        skip_unless_ci(str(error))


@pytest.fixture
def local(tmp_path):
    collection = evipath.open(tmp_path / "local")
    collection.load(DEMO)
    return collection


@pytest.fixture
def folder(found, tmp_path):
    (tmp_path / "model").mkdir()
    shutil.copy(found.network, tmp_path / "model" / "model.onnx")
    shutil.copy(found.tokenizer, tmp_path / "model")
    return tmp_path / "model"


def confidences(collection, method=None):
    return collection.classify(collection.ids(), method).confidences


def test_fused_uses_the_vectors_on_either_store_and_in_a_copy(
    demo, local, address, shell, tmp_path
):
    before = confidences(demo)
    assert "60 documents have a vector" in shell("embed", *address)[1]
    assert local.embed().encoded == 60
    assert not np.allclose(confidences(demo), before)
    assert np.array_equal(confidences(demo), confidences(local))
    assert np.array_equal(confidences(demo, WITHOUT), before)
    copy = evipath.open(tmp_path / "copy")
    copy.load(demo)
    assert np.array_equal(confidences(copy), confidences(local))
    assert copy.embed().encoded == 0
    demo.remove_vectors()
    assert np.array_equal(confidences(demo), before)


def test_words_that_no_document_has_now_count(local):
    before = local.classify(UNSEEN_WORDS)["new"]
    local.embed()
    after = local.classify(UNSEEN_WORDS)["new"]
    assert after.label == "astronomy"
    assert after.confidence > before.confidence + 0.2


def test_new_and_changed_documents_are_encoded_when_needed(local, tmp_path):
    local.embed()
    edits = [UNSEEN_WORDS, replace(local.document("p07"), fields={"title": "Cells that divide"})]
    local.load(edits)
    fresh = evipath.open(tmp_path / "fresh")
    fresh.load(DEMO)
    fresh.load(edits)
    fresh.embed()
    assert np.array_equal(confidences(local), confidences(fresh))
    assert local.embed().encoded == 0
    stored, unstored = (local.classify(each).confidences for each in ("new", UNSEEN_WORDS))
    assert unstored == pytest.approx(stored)


def test_an_interrupted_run_resumes(local, monkeypatch):
    before = confidences(local)

    def interrupt(task, done, total):
        if done == 20:
            raise KeyboardInterrupt

    monkeypatch.setattr(vectors, "TEXTS_A_BATCH", 10)
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(vectors, "advance", interrupt)
        local.embed()
    assert np.array_equal(confidences(local), before)
    assert local.embed().encoded == 40


@pytest.mark.parametrize("several", [False, True])
def test_explanations_add_up(local, several):
    local.embed()
    if several:
        local.label("p09", "astronomy", "ecology")
    for target in [*local.ids()[::7], UNSEEN_WORDS, evipath.Document("blank", {})]:
        why = local.explain(target)
        listed = sum(each.contribution for each in why.evidence)
        total = listed + why.summary["baseline"] + why.summary["remainder"]
        assert total == pytest.approx(why.summary["margin"], abs=1e-4)
        assert why.confidence == pytest.approx(next(iter(local.classify(target))).confidence)
    why = local.explain("p09")
    similar = [each.nodes[0] for each in why.evidence if each.kind == "similar"]
    assert len(similar) >= 3
    assert all(node.name != "p09" and node.caption in str(why) for node in similar)
    assert 'the meaning of "pulsars"' in local.explain(UNSEEN_WORDS).to_html().replace("&#34;", '"')


def test_a_vector_is_the_sum_of_its_words_and_the_two_marks(found):
    encoder, text = model.Encoder(found), "Cold, cold planets\nA survey of 12 red dwarfs."
    shares, marks = encoder.shares(text), encoder._tokens(text)
    whole, title = np.hsplit(encoder.encode([text])[0] - shares.parts.sum(axis=0), 2)
    assert shares.words[:2] == ["cold", "planets"]
    assert title == pytest.approx(0, abs=1e-3)
    assert whole == pytest.approx((marks[0] + marks[-1]) / np.linalg.norm(marks.sum(0)), abs=1e-3)


def test_the_words_bring_what_the_own_vector_adds(local):
    local.embed()
    job = local.workspace.job(Request.of(None, None, "auto", False), ["p07"], [])
    reasoning = job.model.reason(job.stored)
    vector = job.graph.vectors.rows[job.graph.row("p07")]
    added = (vector - reasoning.pull.centre) @ reasoning.pull.direction
    assert added == pytest.approx(reasoning.summary["channels"]["encoder, own text"], abs=5e-3)


def test_neo4j_keeps_the_words_and_the_similar_documents(neo4j_store):
    collection = evipath.Collection(neo4j_store)
    collection.load(DEMO)
    collection.embed()
    collection.explain("p07", save=True)
    query = "MATCH ({collection: $name, id: 'p07'})-[s:SUPPORTED_BY]->() RETURN s.text"
    with neo4j_store.server.session() as session:
        texts = session.run(query, name=neo4j_store.cypher.collection).value()
    assert any(text.startswith("resembles ") for text in texts)
    assert any(text.startswith("the meaning of") for text in texts)


def test_a_stored_label_never_reaches_its_own_prediction(local):
    local.embed()

    def held_out():
        graph, training = local.workspace.snapshot(method=evipath.Fused())
        rows, shares, _ = cross_validate(evipath.Fused(), graph, training, splits(graph, training))
        return shares[rows == graph.row("p09")]

    before = held_out()
    local.label("p09", "ecology")
    assert np.array_equal(held_out(), before)


def test_the_nearest_against_a_plain_sort():
    products = np.random.default_rng(0).integers(0, 20, (9, 50)).astype(np.float32)
    own, columns = np.arange(9, dtype=np.int32), np.arange(50, dtype=np.int32)
    best, rows = np.full((9, 5), -np.inf, np.float32), np.zeros((9, 5), np.int32)
    for part in np.s_[:20], np.s_[20:]:
        meanings.keep_nearest(products[:, part].copy(), columns[part], own, best, rows)
    products[own, own] = -1
    assert np.array_equal(rows, np.argsort(-products, axis=1, kind="stable")[:, :5])


def test_a_lost_or_changed_model_is_an_error(local, folder):
    local.embed(folder)
    before = confidences(local)
    with (folder / "tokenizer.json").open("a") as file:
        file.write("\n")
    with pytest.raises(evipath.EncoderError, match="has changed"):
        local.classify(UNSEEN_WORDS)
    shutil.rmtree(folder)
    assert np.array_equal(confidences(evipath.open(local.store.name)), before)
    local.load([UNSEEN_WORDS])
    with pytest.raises(evipath.EncoderError, match="there is no model at"):
        local.classify()
    assert local.embed(files.DEFAULT_MODEL).encoded == 1


def test_a_file_that_is_no_model(local, folder, shell):
    (folder / "model.onnx").write_text("not a network")
    code, _, error = shell("embed", local.store.name, "--model", folder)
    assert (code, "is not a sentence encoder" in error) == (1, True)


def without_the_extra(*arguments, stderr=subprocess.PIPE):
    hide = "import sys; sys.modules.update(onnxruntime=None, tokenizers=None, huggingface_hub=None)"
    line = [sys.executable, "-c", f"{hide}; from evipath.cli import main; main()", *arguments]
    return subprocess.run(line, stdout=subprocess.PIPE, stderr=stderr, text=True)


def test_without_the_extra(local):
    assert without_the_extra("explain", local.store.name, "p07").returncode == 0
    assert "evipath[encoder]" in without_the_extra("embed", local.store.name).stderr
    local.embed()
    assert "evipath[encoder]" in without_the_extra("explain", local.store.name, "p07").stderr


def test_it_is_mentioned_once_on_a_terminal_and_for_real_text(tmp_path):
    (tmp_path / "codes.csv").write_text("id,text,label\na,w1 w2,x\nb,w3,y\n")
    assert not without_the_extra("load", tmp_path / "piped", DEMO).stderr
    reader, terminal = pty.openpty()
    for store, source in ("real", DEMO), ("real", DEMO), ("codes", tmp_path / "codes.csv"):
        without_the_extra("load", tmp_path / store, source, stderr=terminal)
    assert os.read(reader, 100_000).count(b"evipath[encoder]") == 1
