"""The errors that evipath raises on purpose. Each message is one line that a user can act on."""


class EvipathError(Exception):
    """Base of every expected failure; the command line prints these without a traceback.

    >>> try:
    ...     papers.delete("p999")
    ... except evipath.EvipathError:
    ...     print("nothing was deleted")
    nothing was deleted
    """


class InputError(EvipathError, ValueError):
    """A file, record or setting is wrong. The message names where, and what is allowed.

    >>> try:
    ...     papers.load("missing.csv")
    ... except evipath.InputError:
    ...     print("nothing was loaded")
    nothing was loaded
    """


class UnknownDocument(InputError):
    """No stored document has the id."""


class StoreError(EvipathError):
    """The store is missing, unreachable, damaged or cannot be written.

    >>> try:
    ...     evipath.open("missing.evipath").info()
    ... except evipath.StoreError:
    ...     print("no store")
    no store
    """


class MissingStore(StoreError):
    """Nothing has been loaded there yet."""


class Unfinished(StoreError):
    """A write to Neo4j was cut off, so that any answer would come from part of the collection."""


class Notice(UserWarning):
    """Something that was done as asked, but may not be what was meant."""


class EncoderError(EvipathError):
    """The sentence encoder, or its extra, is needed and cannot be had.

    >>> issubclass(evipath.EncoderError, evipath.EvipathError)
    True
    """
