"""Leave out the files of a load that cannot be read, where it has others."""

from __future__ import annotations

from collections.abc import Callable

from evipath.loaders.bad_records import bad_record, bad_records, is_skipping
from evipath.loaders.files import InputFile
from evipath.loaders.options import LoadOptions, MissingField
from evipath.support.errors import InputError
from evipath.support.records import Corpus

ReadOne = Callable[[InputFile, LoadOptions], Corpus]
ReadMany = Callable[[list[InputFile], LoadOptions], Corpus]


def bad_file(error: InputError) -> None:
    bad_record(InputError(f"{error} (the whole file)") if is_skipping() else error)


def read_if_sound(read: ReadOne, file: InputFile, options: LoadOptions) -> Corpus:
    try:
        with bad_records(options.skip_bad):
            return read(file, options)
    except MissingField:
        raise
    except InputError as error:
        bad_file(error)
        return Corpus()


def read_the_sound(read: ReadMany, files: list[InputFile], options: LoadOptions) -> Corpus:
    """For formats whose files are read together. An error begins with the name of its file."""
    while files:
        try:
            with bad_records(options.skip_bad):
                return read(files, options)
        except InputError as error:
            if (at := _blamed(error, files)) is None:
                raise
            bad_file(error)
        files = files[:at] + _without_bad(read, files[at + 1 :], options)
    return Corpus()


def _without_bad(read: ReadMany, files: list[InputFile], options: LoadOptions) -> list[InputFile]:
    """Go on from each bad file, and not from the start: there may be thousands."""
    sound: list[InputFile] = []
    while len(files) > 1:
        try:
            with bad_records(skip=True) as left_out:
                read(files, options)
                left_out.clear()  # The final reading lists them.
            break
        except InputError as error:
            if (at := _blamed(error, files)) is None:
                break
            bad_file(error)
        sound += files[:at]
        files = files[at + 1 :]
    return sound + files


def _blamed(error: InputError, files: list[InputFile]) -> int | None:
    message = "" if isinstance(error, MissingField) else str(error)
    starts = ((f"{file.name}: ", f"{file.name}, ") for file in files)
    return next((at for at, start in enumerate(starts) if message.startswith(start)), None)
