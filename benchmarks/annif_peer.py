"""Annif's ensemble, by its own commands. EVIPATH_ANNIF names a venv with annif[omikuji]."""

import json
import os
import subprocess
import zlib
from collections.abc import Iterator
from pathlib import Path

from benchmarks.subject_tasks import (
    Answers,
    Task,
    cost_of,
    megabytes,
    read_rows,
    split_cell,
    write_rows,
)
from evipath import InputError

MLLM_DOCUMENTS = 2_000
SUGGESTIONS = 100
LANGUAGES = {"english": "en", "german": "de", "finnish": "fi"}
URI = "http://example.org/subject/"
PROJECTS = {
    "bonsai": "backend=omikuji\ncluster_balanced=False\ncluster_k=100\nmax_depth=3\n"
    "ngram=2\nmin_df=3",
    "mllm": "backend=mllm",
    "ensemble": "backend=ensemble\nsources=bonsai:3,mllm:1",
}
_WARM = """
import json, statistics, sys, time
from annif.corpus import Document
from annif.registry import AnnifRegistry

project = AnnifRegistry(sys.argv[1], sys.argv[2], False).get_project("ensemble")
texts, seconds = json.load(sys.stdin), []
for text in texts:
    began = time.perf_counter()
    list(project.suggest([Document(text=text)]).filter(10)[0])
    seconds.append(time.perf_counter() - began)
print(1000 * statistics.median(seconds[1:]))
"""


def answers(task: Task, work: Path) -> Answers:
    tools = Path(os.environ.get("EVIPATH_ANNIF", ""), "bin").absolute()
    if not (tools / "annif").exists():
        raise InputError("set EVIPATH_ANNIF to a virtual environment that has annif[omikuji]")
    projects, data, output = work / "projects.cfg", work / "data", work / "suggestions.jsonl"
    _write_inputs(task, work)
    sentences = _sentence_data(tools, work / "nltk")
    environment = {"ANNIF_PROJECTS": str(projects), "ANNIF_DATADIR": str(data)} | sentences
    steps: dict[str, tuple[object, ...]] = {
        "load-vocab": ("load-vocab", "subjects", work / "subjects.ttl"),
        "train Bonsai": ("train", "bonsai", work / "train.csv"),
        "train MLLM": ("train", "mllm", work / "train.csv", "--docs-limit", MLLM_DOCUMENTS),
        "index": (
            "index",
            "ensemble",
            work / "test.csv",
            "--limit",
            SUGGESTIONS,
            "--output",
            output,
        ),
    }
    costs = {step: cost_of(tools / "annif", *line, **environment) for step, line in steps.items()}
    with output.open(encoding="utf-8") as file:
        found = [json.loads(line)["results"] for line in file]
    warm = subprocess.check_output(
        [tools / "python", "-c", _WARM, projects, data],
        input=json.dumps([_text(row) for row in task.warm_sample()]).encode(),
        env=os.environ | environment,
    )
    version = subprocess.check_output([tools / "annif", "--version"], text=True).split()[-1]
    # Annif also keeps its training data, which suggesting does not need.
    models = (path for path in (data / "projects").rglob("*") if "-train" not in path.name)
    return Answers(
        [[(hit["uri"].removeprefix(URI), hit["score"]) for hit in hits] for hits in found],
        None,
        costs,
        megabytes(models),
        float(warm.split()[-1]),
        f"Annif {version}" + ", sentences split at full stops" * bool(sentences),
    )


def _text(row: dict[str, str]) -> str:
    return f"{row['title']}\n\n{row['abstract']}".strip()


def _write_inputs(task: Task, work: Path) -> None:
    code = LANGUAGES[task.language]
    common = f"language={code}\nvocab=subjects\nanalyzer=snowball({task.language})"
    sections = (f"[{name}]\nname={name}\n{common}\n{own}\n" for name, own in PROJECTS.items())
    (work / "projects.cfg").write_text("\n".join(sections))
    (work / "subjects.ttl").write_text("\n".join(_skos(task, code)), encoding="utf-8")
    # MLLM reads only the first documents, and a corpus may be sorted by kind.
    shuffled = sorted(task.train, key=lambda row: zlib.crc32(row["id"].encode()))
    train = ((_text(row), " ".join(URI + c for c in split_cell(row["label"]))) for row in shuffled)
    write_rows(work / "train.csv", ("text", "subject_uris"), train)
    write_rows(work / "test.csv", ("document_id", "text"), ((r["id"], _text(r)) for r in task.test))


def _skos(task: Task, code: str) -> Iterator[str]:
    """SKOS, so that MLLM has the broader classes too."""
    rows = read_rows(task.vocabulary)
    names = {label: label for row in task.train for label in split_cell(row["label"])}
    names |= {row["id"]: row["name"] for row in rows if row["name"]}
    yield "@prefix skos: <http://www.w3.org/2004/02/skos/core#> ."
    for id, name in names.items():
        literal = json.dumps(name, ensure_ascii=False)
        yield f"<{URI}{id}> a skos:Concept; skos:prefLabel {literal}@{code} ."
    for row in rows:
        for broader in split_cell(row["broader"] or ""):
            if broader in names:
                yield f"<{URI}{row['id']}> skos:broader <{URI}{broader}> ."
                yield f"<{URI}{broader}> skos:narrower <{URI}{row['id']}> ."


def _sentence_data(tools: Path, folder: Path) -> dict[str, str]:
    """Where NLTK lacks its sentence data, empty tables make it split at full stops."""
    probe = [str(tools / "python"), "-c", "import nltk; nltk.data.find('tokenizers/punkt_tab')"]
    if subprocess.run(probe, capture_output=True, check=False).returncode == 0:
        return {}
    tables = folder / "tokenizers" / "punkt_tab" / "english"
    tables.mkdir(parents=True)
    for name in "collocations.tab", "sent_starters.txt", "abbrev_types.txt", "ortho_context.tab":
        (tables / name).touch()
    return {"NLTK_DATA": str(folder)}
