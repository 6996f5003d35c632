"""Explore evidence in Neo4j Browser: links, the style and the saved queries."""

from evipath.browser.favourites import saved_queries, write_files
from evipath.browser.links import Browser, link

__all__ = ["Browser", "link", "saved_queries", "write_files"]
