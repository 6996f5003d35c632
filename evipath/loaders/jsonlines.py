"""JSON Lines: one object on each line."""

import json
import re

from evipath.loaders import tables
from evipath.loaders.bad_records import bad_record
from evipath.loaders.cells import Table
from evipath.loaders.files import InputFile
from evipath.loaders.options import LoadOptions
from evipath.support.errors import InputError
from evipath.support.records import Corpus


def read(file: InputFile, options: LoadOptions) -> Corpus:
    return tables.read(parse(file), options)


def read_links(file: InputFile) -> Corpus:
    return tables.read_links(parse(file))


def parse(file: InputFile) -> Table:
    decoder = json.JSONDecoder(strict=False)
    records, numbers = [], []
    for number, line in enumerate(file.text().split("\n"), 1):
        if not line.strip():
            continue
        try:
            record = decoder.decode(line)
            if re.search(r"\\u[dD][89a-fA-F]", line):
                # Half of a surrogate pair, as left by cutting a text short, cannot be stored.
                record = json.loads(json.dumps(record, ensure_ascii=False).encode(errors="replace"))
        except (ValueError, RecursionError):
            record = None
        if not isinstance(record, dict):
            cause = "not one whole JSON object; the file is truncated, or is not JSON Lines"
            bad_record(InputError(f"{file.name}, line {number}: {cause}"))
            continue
        records.append(record)
        numbers.append(number)
    return Table.of_records(file.name, records, numbers, "line")
