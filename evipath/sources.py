"""Hand each source of a load to what reads it."""

from __future__ import annotations

import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from evipath.records import Corpus

if TYPE_CHECKING:
    from evipath.loaders import LinkSource


def read_sources(
    sources: Sequence[Any], links: LinkSource | None, options: dict[str, Any]
) -> Corpus:
    from evipath.loaders import LoadOptions, read

    chosen = LoadOptions(links=links, **options)
    networkx = sys.modules.get("networkx")
    parts, files = [], []
    for source in sources:
        if networkx and isinstance(source, networkx.Graph):
            from evipath.graph.exchange import from_networkx

            parts.append(from_networkx(source, label=chosen.label, text=chosen.text))
        else:
            files.append(source)
    return Corpus.join([*parts, read(files, chosen)])
