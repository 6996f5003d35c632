"""The spellings of a class's address."""

import re

_BRACKETED = re.compile(r"<(\w+:[^\s<>]+)>")
_NUMBER = re.compile(r"(?:https?://\S+[/#:]|urn:\S+:|\([\w-]+\) ?)([^\s/#:]+)/?")


def bare_uri(text: str) -> str:
    return found[1] if text.startswith("<") and (found := _BRACKETED.fullmatch(text)) else text


def without_scheme(uri: str) -> str:
    """Publishers have moved from http to https, and catalogues hold both."""
    return uri.partition(":")[2] if uri.startswith(("http://", "https://")) else uri


def number_in(text: str) -> str:
    """The last step of a URI, or what follows the agency in MARC's "(DE-588)4026801-9"."""
    return found[1] if (found := _NUMBER.fullmatch(text)) else ""
