"""Run benchmark suites, and print their results as Markdown."""

import argparse
import sys

from benchmarks import (
    cluster,
    counting,
    encoder,
    fused,
    gnn,
    labelling,
    neo4j,
    references,
    rules,
    scale,
    scanb,
    scarce,
    screening,
    serving,
    speed,
    subjects,
    subjects_scale,
)
from benchmarks.corpora import CORPORA, folder
from evipath import EvipathError
from evipath.cli.options import listed

# A suite is a module with CORPORA, its default corpora, and run(corpora), which gives Markdown.
SUITES = {
    "fused": fused,
    "scarce": scarce,
    "gnn": gnn,
    "screening": screening,
    "subjects": subjects,
    "subjects-scale": subjects_scale,
    "serving": serving,
    "labelling": labelling,
    "encoder": encoder,
    "speed": speed,
    "scale": scale,
    "rules": rules,
    "scanb": scanb,
    "counting": counting,
    "references": references,
    "neo4j": neo4j,
    "cluster": cluster,
}


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument(
        "suites", nargs="*", metavar="SUITE", help=f"{', '.join(SUITES)}; default: all"
    )
    parser.add_argument("--corpora", type=listed, metavar="A,B", help=", ".join(CORPORA))
    asked = parser.parse_args()
    for kind, names, known in (("suite", asked.suites, SUITES), ("corpus", asked.corpora, CORPORA)):
        for name in names or ():
            if name not in known:
                parser.error(f"{kind} must be one of {', '.join(known)}; got {name!r}")
    try:
        for name in asked.suites or SUITES:
            corpora = asked.corpora or SUITES[name].CORPORA
            for corpus in corpora:
                folder(corpus)  # absent data stops the run before any long work
            print(f"## {name}\n\n{SUITES[name].run(corpora)}\n", flush=True)
    except EvipathError as error:
        sys.exit(f"benchmarks: {error}")


if __name__ == "__main__":
    main()
