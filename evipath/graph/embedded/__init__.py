"""The embedded store: one SQLite file."""

from evipath.graph.embedded.store import EmbeddedStore

__all__ = ["EmbeddedStore"]
