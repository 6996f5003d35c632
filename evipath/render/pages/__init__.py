"""Self-contained HTML pages. The templates escape everything that they are given."""

from __future__ import annotations

import base64
import hashlib
from functools import cache
from pathlib import Path
from typing import Any

import jinja2
from markupsafe import Markup

from evipath.support.marks import OWN_PAGE

_HERE = Path(__file__).parent


@cache
def _environment() -> jinja2.Environment:
    return jinja2.Environment(
        loader=jinja2.FileSystemLoader(_HERE),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )


def rendered(template: str, scripts: tuple[str, ...] = (), **values: Any) -> str:
    """The page's policy lets these scripts run, and lets nothing at all be fetched."""
    sources = [(_HERE / name).read_text("utf-8") for name in scripts]
    digests = (base64.b64encode(hashlib.sha256(each.encode()).digest()) for each in sources)
    allowed = " ".join(f"'sha256-{digest.decode()}'" for digest in digests) or "'none'"
    page = _environment().get_template(template)
    return page.render(
        scripts=list(map(Markup, sources)), allowed=allowed, opening=Markup(OWN_PAGE), **values
    )


def framed(page: str) -> str:
    """For a notebook: in a frame of its own, so that neither one's style reaches the other."""
    frame = '<iframe sandbox="allow-scripts" title="evipath" style="{}" srcdoc="{}"></iframe>'
    return str(Markup(frame).format("width:100%;height:860px;border:0", page))
