"""kill -9, Ctrl-C and a full disk. EVIPATH_KILLS=50 makes this the long suite."""

import os
import random
import resource
import signal
import subprocess
import sys
import time

import pytest

import evipath
from evipath.graph.address import open_store
from tests.faults.checks import assert_whole
from tests.faults.writer import PHASES, batch

KILLS = int(os.environ.get("EVIPATH_KILLS", "3"))


def test_a_kill_at_any_moment_loses_nothing_acknowledged(store, start_writer):
    rng, done = random.Random(0), {phase: set() for phase in PHASES}
    for kill in range(KILLS):
        phase, writer, lines = PHASES[kill % 3], start_writer(1000 * kill), []
        began = seconds = 0
        # The phase is timed in the second step, once all is warm, and cut off in the third.
        for line in writer.stdout:
            lines.append(line.split())
            if lines[-1] == ["begin", phase, str(1000 * kill + 2)]:
                break
            if lines[-1][1] == phase:
                began, seconds = time.monotonic(), time.monotonic() - began
        time.sleep(rng.uniform(0, seconds))
        writer.kill()
        lines += map(str.split, writer.stdout)
        assert writer.wait() == -signal.SIGKILL
        for word, name, step in (line for line in lines if len(line) == 3):
            if word == "done":
                done[name].add(int(step))
        collection = evipath.Collection(store)
        store.close()
        assert_whole(collection, done["load"], done["label"])
        if collection.info().unfinished:
            with pytest.raises(evipath.StoreError, match="unfinished"):
                collection.classify("0-0")
            collection.undo()
            assert_whole(collection, done["load"], done["label"])
        assert collection.classify("0-0")["0-0"].label == "c0"


def table(path, steps):
    rows = (
        f"{each.id},{each.fields['title']},{each.fields['body']},{''.join(each.labels)},"
        + ";".join(each.references)
        for step in steps
        for each in batch(step)
    )
    path.write_text("\n".join(["id,title,body,label,references", *rows]))
    return path


def command(*arguments, before="", **options):
    line = [sys.executable, "-c", f"{before}\nfrom evipath.cli import main; main()", *arguments]
    return subprocess.run(line, capture_output=True, text=True, **options)


CTRL_C = """
import os, signal, evipath.support.progress
def advance(task, done, total):
    if task == {task!r}:
        os.kill(os.getpid(), signal.SIGINT)
evipath.support.progress.advance = advance
"""


@pytest.mark.parametrize("task", ["Writing documents", "Fitting"])
def test_ctrl_c(task, store, address, tmp_path):
    collection = evipath.Collection(store)
    collection.load(batch(0))
    verb, *rest = ["classify"] if task == "Fitting" else ["load", table(tmp_path / "t.csv", [1, 2])]
    stopped = command(verb, *address, *rest, before=CTRL_C.format(task=task))
    assert stopped.returncode == 130
    assert "Traceback" not in stopped.stderr
    assert_whole(collection, [0])
    assert command(verb, *address, *rest).returncode == 0
    assert not collection.info().unfinished


def assert_refused(result):
    assert result.returncode == 1
    assert len(result.stderr.splitlines()) == 1


def test_a_full_disk_under_a_file(tmp_path):
    path, source = tmp_path / "store", table(tmp_path / "t.csv", range(1, 40))
    with evipath.open(path) as collection:
        collection.load(batch(0))

    def little_room():
        resource.setrlimit(resource.RLIMIT_FSIZE, (path.stat().st_size, -1))

    assert_refused(command("load", path, source, preexec_fn=little_room))
    assert collection.info().documents == len(batch(0))
    assert_whole(collection, [0])
    assert command("classify", path, "-o", "/dev/full").stderr.endswith("left on device\n")
    collection.load(source)
    assert_whole(collection, range(40))


def test_a_full_disk_under_neo4j(start_neo4j, tmp_path):
    server, source = start_neo4j(), table(tmp_path / "t.csv", [1, 2])
    collection = evipath.Collection(open_store(server.url))
    collection.load(batch(0))
    resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, (1, -1))
    assert_refused(command("load", server.url, source))
    server.kill()
    server.start()
    assert_whole(collection, [0])
    collection.load(source)
    assert_whole(collection, [0, 1, 2])
