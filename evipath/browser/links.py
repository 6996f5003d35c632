"""Links that open Neo4j Browser with the server, the user and a query filled in."""

from __future__ import annotations

import os
import re
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import quote, urlencode, urlsplit

from evipath.browser.queries import filled
from evipath.support.errors import InputError, StoreError

if TYPE_CHECKING:
    from evipath.collection import Collection
    from evipath.engine.method import Method
    from evipath.graph.neo4j.cypher import Cypher
    from evipath.graph.neo4j.server import Server

STYLE = Path(__file__).with_name("evipath.grass")
USUAL_PORTS = {"http": "7474", "https": "7473"}


def link(
    collection: Collection, id: str, method: str | Method | None = None, *, url: str | None = None
) -> str:
    """Save a document's evidence, and give the link to its picture."""
    browser = Browser(collection, url)
    collection.explain(id, method, save=True)
    return browser.why(id)


class Browser:
    """The Browser of a collection's server. `url` or EVIPATH_BROWSER_URL is its HTTP address."""

    def __init__(self, collection: Collection, url: str | None = None):
        cypher = cypher_of(collection)
        server = cypher.server
        self._collection = cypher.collection
        bolt = urlsplit(server.url or _address_of_driver(server))
        given = url or os.environ.get("EVIPATH_BROWSER_URL")
        if given:
            self.url = _checked(given)
        else:
            scheme = "https" if "+s" in bolt.scheme else "http"
            host = re.sub(r":\d+$", "", bolt.netloc)
            self.url = f"{scheme}://{host}:{_advertised_port(cypher, scheme)}/browser/"
        # Browser has no +ssc schemes: the web browser decides which certificates it trusts.
        dbms = f"{bolt.scheme.replace('+ssc', '+s')}://"
        self._connection = {"dbms": f"{dbms}{quote(server.user, safe='')}@{bolt.netloc}"}
        if server.database:
            self._connection["db"] = server.database

    def why(self, id: str) -> str:
        """The link to the evidence that was last saved for a document."""
        return self.editing(filled("why", collection=self._collection, id=id))

    def style(self) -> str:
        """The link that sets colours and captions. The web browser remembers them."""
        return self.editing(f":style {' '.join(STYLE.read_text('utf-8').split())}")

    def editing(self, query: str) -> str:
        """The link that puts a query in the editor."""
        fields = self._connection | {"cmd": "edit", "arg": query}
        return f"{self.url}?{urlencode(fields, quote_via=quote, safe=':/@,')}"


def cypher_of(collection: Collection) -> Cypher:
    cypher = getattr(collection.store, "cypher", None)
    if cypher is None:
        raise InputError(
            "Neo4j Browser needs a store on a Neo4j server; copy this one there with "
            f"`evipath load neo4j://HOST:7687 {collection.store.name}`"
        )
    return cypher


def _address_of_driver(server: Server) -> str:
    with server.session() as session:
        address = session.run("RETURN 1").consume().server.address
    return f"bolt{'+s' if server.driver.encrypted else ''}://{address}"


def _advertised_port(cypher: Cypher, scheme: str) -> str:
    """Only the port: the advertised host is often left as localhost."""
    with suppress(StoreError):  # only administrators may read settings
        for (address,) in cypher.read("setting", name=f"server.{scheme}.advertised_address"):
            if port := re.search(r":(\d+)$", address or ""):
                return port[1]
    return USUAL_PORTS[scheme]


def _checked(url: str) -> str:
    """No message repeats the address, since it may hold a password."""
    if not re.fullmatch(r"https?://[^\s/@?#]+(/[^\s@?#]*)?", url, re.IGNORECASE):
        raise InputError(
            "Browser's address is http://HOST:PORT or https://HOST:PORT, with no user or password"
        )
    return f"{url.rstrip('/').removesuffix('/browser')}/browser/"
