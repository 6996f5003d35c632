"""Find a model's two files, in a folder or on the Hugging Face hub. Neither is code."""

from __future__ import annotations

import hashlib
import os
import re
from collections.abc import Callable
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

from evipath.support.errors import EncoderError

DEFAULT_MODEL = "Xenova/all-MiniLM-L6-v2"
NETWORKS = tuple(
    f"{folder}{name}.onnx" for name in ("model_quantized", "model") for folder in ("onnx/", "")
)
TOKENIZER = "tokenizer.json"
_PACKAGES = ("onnxruntime", "tokenizers", "huggingface_hub")


class Identity(NamedTuple):
    """What a store remembers of its model."""

    name: str
    """On the hub, or a folder."""
    revision: str
    network: str
    digest: str


class ModelFiles(NamedTuple):
    identity: Identity
    network: Path
    tokenizer: Path


def has_extra() -> bool:
    return all(map(find_spec, _PACKAGES))


def find(model: str | os.PathLike[str]) -> ModelFiles:
    """The model that a user names: a folder, an .onnx file in one, or a name on the hub."""
    path = Path(model).expanduser().absolute()
    if path.is_file():
        folder = path.parent if (path.parent / TOKENIZER).exists() else path.parent.parent
        return _located(str(folder), "", (path.relative_to(folder).as_posix(),))
    return _located(str(path if path.is_dir() else model), "", NETWORKS)


def find_again(known: Identity) -> ModelFiles:
    found = _located(known.name, known.revision, (known.network,))
    if found.identity.digest != known.digest:
        raise EncoderError(
            f"the model {known.name} has changed since it made this store's vectors; "
            "put it back, or run `embed --model` with it to encode everything anew"
        )
    return found


def _located(name: str, revision: str, networks: tuple[str, ...]) -> ModelFiles:
    if not has_extra():
        raise EncoderError("this needs the sentence encoder: pip install 'evipath[encoder]'")
    fetch: Callable[[str], Path | None]
    if os.path.isabs(name) and os.path.isdir(name):
        fetch = lambda file: path if (path := Path(name, file)).is_file() else None  # noqa: E731
    elif re.fullmatch(r"\w[\w.-]*/\w[\w.-]*", name):
        fetch = lambda file: _downloaded(name, revision, file)  # noqa: E731
    else:
        raise EncoderError(f"there is no model at {name}: name a folder, or owner/name on the hub")
    tokenizer = fetch(TOKENIZER)
    found = next(((file, path) for file in networks if tokenizer and (path := fetch(file))), None)
    if not (tokenizer and found):
        raise EncoderError(f"the model {name} lacks {TOKENIZER}, or an ONNX file ({networks[-1]})")
    digest = hashlib.sha256(tokenizer.read_bytes() + found[1].read_bytes()).hexdigest()
    revision = "" if os.path.isabs(name) else tokenizer.parent.name
    return ModelFiles(Identity(name, revision, found[0], digest), found[1], tokenizer)


def _downloaded(name: str, revision: str, file: str) -> Path | None:
    """A file of a known revision comes from the cache, without the network, once it is there."""
    from huggingface_hub import errors, hf_hub_download

    try:
        return Path(hf_hub_download(name, file, revision=revision or None))
    except errors.RemoteEntryNotFoundError:
        return None
    except Exception as error:  # the hub's client lets its HTTP library's errors through
        cause = str(error).strip().splitlines()[0] if str(error).strip() else type(error).__name__
        raise EncoderError(f"cannot get the model {name} from the hub: {cause}") from error
