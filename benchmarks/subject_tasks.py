"""A corpus with a large vocabulary, split for testing, and what a system answered on it."""

import csv
import gzip
import json
import os
import subprocess
import sys
import time
import zlib
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from benchmarks.corpora import CORPORA, data_root, folder

WARM_DOCUMENTS = 50
Rows = list[dict[str, str]]


class Task(NamedTuple):
    name: str
    language: str
    train: Rows
    test: Rows
    vocabulary: Path

    def warm_sample(self) -> Rows:
        return self.test[:: max(len(self.test) // WARM_DOCUMENTS, 1)][:WARM_DOCUMENTS]


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    gigabytes: float


class Answers(NamedTuple):
    ranked: list[list[tuple[str, float]]]
    """For each test document, classes with their scores, the best first."""
    given: list[list[str]] | None
    """The labels given by default, by a system that chooses how many."""
    costs: dict[str, Cost]
    fit_megabytes: float
    warm_milliseconds: float
    setting: str

    def save(self, path: Path) -> None:
        path.write_text(json.dumps(self._asdict()))

    @classmethod
    def read(cls, path: Path) -> "Answers":
        saved = json.loads(path.read_text())
        return cls(**saved | {"costs": {step: Cost(*of) for step, of in saved["costs"].items()}})


def task_of(name: str) -> Task:
    rows = read_rows(folder(name) / "documents.csv.gz")
    if "split" in rows[0]:
        train, test = ([row for row in rows if row["split"] == of] for of in ("train", "dev"))
    else:
        test = [row for row in rows if zlib.crc32(row["id"].encode()) % 10 == 0]
        train = [row for row in rows if zlib.crc32(row["id"].encode()) % 10]
    vocabulary = data_root() / "corpora" / "vocabularies" / f"{name}.tsv.gz"
    return Task(name, CORPORA[name].options.get("language", "english"), train, test, vocabulary)


def split_cell(cell: str) -> list[str]:
    return [part for part in cell.split(";") if part]


def read_rows(path: Path) -> Rows:
    opener = gzip.open if path.suffix == ".gz" else open
    with opener(path, "rt", encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file, delimiter="\t" if ".tsv" in path.suffixes else ","))


def write_rows(path: Path, header: Sequence[str], rows: Iterable[Sequence[str]]) -> Path:
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([header, *rows])
    return path


def cost_of(*line: object, **environment: str) -> Cost:
    """A small process starts the command, since a child's peak includes its parent's."""
    starter = (
        "import resource, subprocess, sys; "
        "subprocess.run(sys.argv[1:], check=True, stdout=sys.stderr); "
        "used = resource.getrusage(resource.RUSAGE_CHILDREN); "
        "print(used.ru_utime + used.ru_stime, used.ru_maxrss)"
    )
    began = time.perf_counter()
    whole = [sys.executable, "-c", starter, *map(str, line)]
    cpu, peak = subprocess.check_output(whole, env=os.environ | environment).split()
    return Cost(time.perf_counter() - began, float(cpu), int(peak) * 1024 / 1e9)


def megabytes(paths: Iterable[Path]) -> float:
    return sum(path.stat().st_size for path in paths if path.is_file()) / 1e6
