"""Any series of adds, relabels, deletes and undos equals a fresh load of the result."""

import itertools
from contextlib import suppress
from dataclasses import replace

import numpy as np
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    precondition,
    rule,
    run_state_machine_as_test,
)

import evipath
from evipath import Document

METHODS = "fused", "rules", "scanb"
IDS = st.sampled_from("abcdefgh")
LABELS = st.sets(st.sampled_from("xyz"), max_size=2).map(lambda some: tuple(sorted(some)))
TEXTS = st.lists(st.sampled_from(["star", "cell", "moss", "gene"]), max_size=4).map(" ".join)
DOCUMENTS = st.builds(
    Document,
    IDS,
    st.dictionaries(st.sampled_from(["title", "body", "@author"]), TEXTS),
    LABELS,
    st.lists(IDS | st.just("outside"), max_size=3, unique=True).map(tuple),
)


def test_a_history_leaves_no_trace(store, tmp_path):
    numbers = itertools.count()

    class History(RuleBasedStateMachine):
        def __init__(self):
            super().__init__()
            with suppress(evipath.StoreError):
                store.drop()
            self.collection, self.documents = evipath.Collection(store), {}
            self.earlier = {}
            # Classes of unequal size, so that a change to the small one is little of the whole.
            many = [Document(f"x{n}", {"title": f"star w{n % 7}"}, ("x",), ()) for n in range(40)]
            self.add([*many, *(Document(id, {"title": "star"}, (id,), ()) for id in "xy")])

        def remember(self):
            self.earlier[len(self.collection.history())] = dict(self.documents)

        @rule(documents=st.lists(DOCUMENTS, min_size=1, max_size=4, unique_by=lambda d: d.id))
        def add(self, documents):
            self.collection.load(documents, overwrite_labels=True)
            for each in documents:
                labels = each.labels or self.documents.get(each.id, each).labels
                self.documents[each.id] = replace(each, labels=labels)
            self.remember()

        @precondition(lambda self: len(self.collection.history()) > 1)
        @rule()
        def undo(self):
            self.collection.undo()
            self.documents = dict(self.earlier[len(self.collection.history())])

        @precondition(lambda self: len(self.documents) > 42)
        @rule(data=st.data(), labels=LABELS, delete=st.booleans())
        def relabel_or_delete(self, data, labels, delete):
            id = data.draw(st.sampled_from(sorted(self.documents.keys() & set("abcdefgh"))))
            if delete:
                self.collection.delete(id)
                del self.documents[id]
            else:
                self.collection.label(id, *labels)
                self.documents[id] = replace(self.documents[id], labels=labels)
            self.remember()

        @rule(method=st.sampled_from(METHODS))
        def fill_the_caches(self, method):
            self.collection.classify("x", method)

        def teardown(self):
            ids = sorted(self.documents)
            with evipath.open(tmp_path / f"fresh{next(numbers)}") as fresh:
                fresh.load(self.documents.values())
                assert self.collection.info() == fresh.info()
                for method in METHODS:
                    one, other = (c.classify(ids, method) for c in (self.collection, fresh))
                    assert np.array_equal(one.confidences, other.confidences)

    examples = 40 if store.files() else 5
    run_state_machine_as_test(
        History, settings=settings(max_examples=examples, stateful_step_count=15)
    )
