"""A result that can be shown as a page."""

from __future__ import annotations

import os
from abc import ABC, abstractmethod

from evipath.outputs import Outputs


class Paged(ABC):
    @abstractmethod
    def _page(self) -> tuple[str, Outputs]: ...

    def to_html(self, path: str | os.PathLike[str] | None = None) -> str:
        """One page that needs no network; it is also written to `path`, if one is given."""
        page, outputs = self._page()
        if path is not None:
            outputs.write(path, page)
        return page

    def _repr_html_(self) -> str:
        from evipath.pages import framed

        return framed(self.to_html())
