"""Quotes in a delimited file that are left open or not doubled."""

from __future__ import annotations

import re

from evipath.loaders.bad_records import bad_record
from evipath.loaders.cells import QUOTED_CELL
from evipath.support.errors import InputError


def with_sound_quotes(text: str, separator: str, width: int, name: str, row: int) -> str | None:
    """The records with bad rows mended or blank; None if the file does not use quotes.

    Arrow would take the rows after an open quote for one cell. `row` is the first one's number.
    """
    inside = f"[^{separator}\\n]"
    cell = f"(?<!{inside}){QUOTED_CELL}(?= *(?!{inside}))"
    end = _end_of(f'(?:[^"]++|{cell}|(?<={inside})")*+', text, 0)
    if end == len(text):
        return text
    if separator == "\t" and text.endswith("\n") and not re.search(cell, text[:end]):
        return None  # Plain TSV has no quoting, so a text may begin with a quotation.
    sound_cells = f'(?:[^"\\n]++|{cell}|(?<={inside})")*+'
    rows: list[str] = []
    start = 0
    while start < len(text):
        sound = _end_of(sound_cells, text, start)
        end = _end_of(".*", text, sound)
        kept = text[start:end] if sound == end else _doubled(text[start:end], separator, width)
        if kept is None:
            line_end, end = end, _end_of_bad_row(text, sound, end, inside)
            more = text.count("\n", line_end, end)
            bad_record(
                InputError(
                    f"{name}, row {row + len(rows)}: a quoted cell is not closed at its end; "
                    "the file is truncated, or a quote inside the cell is not doubled"
                    + (f" (the row runs over {more + 1:,} lines)" if more else "")
                )
            )
        rows.append(kept or "")
        start = end + 1
    return "\n".join(rows) + "\n"


def _end_of(pattern: str, text: str, start: int) -> int:
    found = re.compile(pattern).match(text, start)
    return found.end() if found else start


def _doubled(line: str, separator: str, width: int) -> str | None:
    """IEEE Xplore quotes every text, and leaves the quotes inside it single.

    So a cell ends only where the next begins, and the header's width confirms the reading.
    """
    mark = re.escape(separator)
    closing = rf'"(?=(?:{mark}\d*+)*(?:{mark}"|$))'
    one_cell = re.compile(rf'(?:"((?:(?!{mark}").)*?{mark}??){closing}|[^"{mark}]*+)(?={mark}|$)')
    cells, start = [], 0
    while start <= len(line):
        if "\n" in line or not (found := one_cell.match(line, start)):
            return None
        is_sound = found[1] is None or re.fullmatch(QUOTED_CELL, found[0])
        cells.append(found[0] if is_sound else '"' + found[1].replace('"', '""') + '"')
        start = found.end() + 1
    return separator.join(cells) if len(cells) == width else None


def _end_of_bad_row(text: str, opening: int, line_end: int, inside: str) -> int:
    """The later lines of a bad cell must not pass for rows."""
    if text.count('"', opening, line_end) % 2 == 0:
        return line_end
    if text.find('"', line_end) < 0:
        return line_end if text.endswith("\n") else len(text)
    pairs = f'(?:[^"]++|(?<={inside})"[^"\\n]*+"(?={inside}|"))*+'
    return _end_of(f'{pairs}(?<={inside})"(?!{inside}).*', text, line_end)
