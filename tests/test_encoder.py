"""With the real model, which comes from the hub once and then from its cache."""

import hashlib
import json
import os
import pty
import shutil
import subprocess
import sys
import threading
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, HTTPServer

import numpy as np
import pytest

import evipath
from evipath.encoder import files, model
from evipath.encoder.reading import Reading
from evipath.engine.evaluation import cross_validate, splits
from evipath.engine.fused import meanings
from evipath.engine.fused.settings import CHANNELS
from evipath.graph.store import ENCODER, Change
from evipath.verbs import vectors
from evipath.verbs.workspace import Request
from tests.conftest import DEMO, skip_unless_ci

WITHOUT = evipath.Fused(tuple(name for name in CHANNELS if name != "encoder"))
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


POOLING, GENERAL = "1_Pooling/config.json", "config_sentence_transformers.json"
LENGTH, TOKENIZER = "sentence_bert_config.json", "tokenizer_config.json"
PASSAGE = {GENERAL: {"prompts": {"query": "query: ", "passage": "passage: "}}}
OWN_RULES = {POOLING: {"pooling_mode_cls_token": True}, LENGTH: {"max_seq_length": 16}} | PASSAGE


def described(folder, settings):
    (folder / "1_Pooling").mkdir(exist_ok=True)
    for file, values in settings.items():
        (folder / file).write_text(json.dumps(values))
    return folder


@pytest.mark.parametrize(
    ("settings", "reading"),
    [
        (OWN_RULES, Reading("cls", "passage: ", tokens=16)),
        ({POOLING: {"pooling_mode": "lasttoken"}}, Reading("lasttoken")),
        ({TOKENIZER: {"model_max_length": 1e30}}, Reading()),
        ({TOKENIZER: {"model_max_length": 128}}, Reading(tokens=128)),
        ({LENGTH: {"max_seq_length": 8192}}, Reading(tokens=512)),
        ({GENERAL: {"prompts": {"query": "q: ", "document": ""}}}, Reading()),
        ({GENERAL: {"prompts": {"a": "a: "}, "default_prompt_name": "a"}}, Reading(prefix="a: ")),
    ],
)
def test_a_model_is_read_as_its_files_say(folder, settings, reading):
    assert files.find(described(folder, settings)).identity.reading == reading


@pytest.mark.parametrize(
    "settings", [{POOLING: [1]}, {LENGTH: {"max_seq_length": "x"}}, {GENERAL: {"prompts": 1}}]
)
def test_broken_rules_are_an_error(folder, settings):
    with pytest.raises(evipath.EncoderError, match="the model"):
        files.find(described(folder, settings))


@pytest.mark.parametrize(
    ("pooling", "pooled"),
    [
        ({}, np.s_[:]),
        ({"include_prompt": False}, np.s_[3:]),
        ({"pooling_mode": "cls"}, np.s_[:1]),
        ({"pooling_mode": "lasttoken"}, np.s_[-1:]),
    ],
)
def test_pooling_prefix_and_length_against_the_plain_tokens(found, folder, pooling, pooled):
    encoder = model.Encoder(files.find(described(folder, OWN_RULES | {POOLING: pooling})))
    text = "cold planets\n" + "star " * 50
    tokens = model.Encoder(found)._tokens("passage: cold planets" + " star" * 10)
    halves = [part.sum(0) / np.linalg.norm(part.sum(0)) for part in (tokens[pooled], tokens[3:5])]
    assert encoder.encode([text])[0] == pytest.approx(np.hstack(halves), abs=1e-3)
    shares = encoder.shares(text)
    assert shares.words == ["cold", "planets", *["star"] * ("pooling_mode" not in pooling)]
    assert np.hsplit(shares.parts[:2].sum(axis=0), 2)[1] == pytest.approx(halves[1], abs=1e-5)


def test_a_store_without_rules_keeps_its_vectors_until_it_is_embedded_anew(local, folder):
    local.embed(folder)
    before = vectors.vectors_of_texts(local.store, ["Quasars\n" + "far away " * 200])
    digest = hashlib.sha256(
        (folder / "tokenizer.json").read_bytes() + (folder / "model.onnx").read_bytes()
    )
    old = {"name": str(folder), "revision": "", "network": "model.onnx"}
    with local.store.writing():
        local.store.write(Change(settings={ENCODER: old | {"digest": digest.hexdigest()}}))
    described(folder, OWN_RULES)
    encoder = model.Encoder(files.find_again(vectors.model_of(local.store)))
    assert np.array_equal(encoder.encode(["Quasars\n" + "far away " * 200]), before)
    assert (local.embed().encoded, local.embed(folder).encoded) == (0, 60)
    for target in "p07", UNSEEN_WORDS:
        why = local.explain(target)
        listed = sum(each.contribution for each in why.evidence)
        total = listed + why.summary["baseline"] + why.summary["remainder"]
        assert total == pytest.approx(why.summary["margin"], abs=1e-4)


def proto(*fields):
    """Protobuf, from pairs of a field's number and its value."""

    def number(n):
        return bytes([n]) if n < 128 else bytes([n & 127 | 128]) + number(n >> 7)

    return b"".join(
        number(field << 3) + number(value)
        if isinstance(value, int)
        else number(field << 3 | 2) + number(len(value)) + value
        for field, value in fields
    )


@pytest.fixture
def split_model(found):
    """The files of a network that looks each token up in a table, which is in a second file."""

    def port(name, kind):
        return proto((1, name), (2, proto((1, proto((1, kind))))))

    place = proto((1, b"location"), (2, b"model.onnx_data"))
    table = proto((1, 30522), (1, 4), (2, 1), (8, b"table"), (13, place), (14, 1))
    node = proto((1, b"table"), (1, b"input_ids"), (2, b"out"), (4, b"Gather"))
    graph = proto(
        (1, node), (2, b"g"), (5, table), (11, port(b"input_ids", 7)), (12, port(b"out", 1))
    )
    return {
        "tokenizer.json": found.tokenizer.read_bytes(),
        "onnx/model.onnx": proto((1, 8), (7, graph), (8, proto((2, 13)))),
        "onnx/model.onnx_data": np.random.default_rng(0).random((30522, 4), np.float32).tobytes(),
        LENGTH: b'{"max_seq_length": 16}',
    }


def test_changed_or_lost_weights_are_an_error(split_model, tmp_path):
    (tmp_path / "onnx").mkdir()
    for file, data in split_model.items():
        (tmp_path / file).write_bytes(data)
    known = files.find(tmp_path).identity
    (tmp_path / "onnx/model.onnx_data").write_bytes(b"other")
    with pytest.raises(evipath.EncoderError, match="has changed"):
        files.find_again(known)
    (tmp_path / "onnx/model.onnx_data").unlink()
    with pytest.raises(evipath.EncoderError, match=r"lacks onnx/model\.onnx_data"):
        files.find_again(known)


def test_split_weights_are_fetched_and_then_work_offline(split_model, local, tmp_path):
    class Hub(BaseHTTPRequestHandler):
        def do_GET(self):
            data = split_model.get(self.path.split("/", 5)[-1], b"")
            self.send_response(200 if data else 404)
            self.send_header("X-Repo-Commit", "a" * 40)
            self.send_header("ETag", hashlib.sha256(data).hexdigest())
            self.send_header("Content-Length", str(len(data)))
            self.end_headers()
            self.wfile.write(data * (self.command == "GET"))

        def do_HEAD(self):
            self.do_GET()

    def embed(name="tiny/split", **more):
        line = [sys.executable, "-m", "evipath", "embed", local.store.name, "--model", name]
        done = subprocess.run(line, env=os.environ | own | more, capture_output=True, text=True)
        return done.stdout + done.stderr

    with HTTPServer(("127.0.0.1", 0), Hub) as hub:
        own = {"HF_ENDPOINT": f"http://127.0.0.1:{hub.server_port}", "no_proxy": "127.0.0.1"}
        own |= {"HF_HUB_CACHE": str(tmp_path / "cache"), "HF_HUB_OFFLINE": "0"}
        threading.Thread(target=hub.serve_forever, daemon=True).start()
        first = embed()
        hub.shutdown()
    assert "60 texts were encoded" in first
    assert "; 0 texts were encoded" in embed()
    assert "; 0 texts were encoded" in embed(HF_HUB_OFFLINE="1")
    assert "cannot get the model tiny/other" in embed("tiny/other", HF_HUB_OFFLINE="1")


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
