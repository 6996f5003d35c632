"""The embedded store: one SQLite file."""

from evipath.graph.sqlite.store import EmbeddedStore

__all__ = ["EmbeddedStore"]
