"""Files, folders and data frames in; documents and links out."""

from evipath.loaders.options import LinkSource, LoadOptions, Source
from evipath.loaders.sources import read

__all__ = ["LinkSource", "LoadOptions", "Source", "read"]
