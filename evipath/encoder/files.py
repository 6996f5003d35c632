"""Find a model's files, in a folder or on the Hugging Face hub. None of them is code."""

from __future__ import annotations

import hashlib
import json
import os
import re
from functools import partial
from importlib.util import find_spec
from pathlib import Path, PurePosixPath
from typing import Any, NamedTuple

from evipath.encoder.reading import Fetch, Reading, reading_of
from evipath.support.errors import EncoderError

DEFAULT_MODEL = "Xenova/all-MiniLM-L6-v2"
NETWORKS = tuple(
    f"{folder}{name}.onnx" for name in ("model_quantized", "model") for folder in ("onnx/", "")
)
TOKENIZER = "tokenizer.json"
_PACKAGES = ("onnxruntime", "tokenizers", "huggingface_hub")
# In ONNX's protobuf, a tensor's entry with the key "location", up to the length of its value.
_LOCATION = re.compile(rb"\n\x08location\x12([\x01-\x7f])")


class Identity(NamedTuple):
    """What a store remembers of its model."""

    name: str
    """On the hub, or a folder."""
    revision: str
    network: str
    digest: str
    reading: Reading = Reading()
    split: bool = False
    """Whether the digest covers files of weights beside the network."""

    def to_setting(self) -> dict[str, Any]:
        return self._asdict() | {"reading": self.reading._asdict()}

    @classmethod
    def of(cls, setting: dict[str, Any]) -> Identity:
        return cls(**setting)._replace(reading=Reading(**setting.get("reading", {})))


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
        return _located(str(folder), (path.relative_to(folder).as_posix(),))
    return _located(str(path if path.is_dir() else model), NETWORKS)


def find_again(known: Identity) -> ModelFiles:
    found = _located(known.name, (known.network,), known)
    if found.identity.digest != known.digest:
        raise EncoderError(
            f"the model {known.name} has changed since it made this store's vectors; "
            "put it back, or run `embed --model` with it to encode everything anew"
        )
    return found


def _located(name: str, networks: tuple[str, ...], known: Identity | None = None) -> ModelFiles:
    if not has_extra():
        raise EncoderError("this needs the sentence encoder: pip install 'evipath[encoder]'")
    fetch: Fetch
    if os.path.isabs(name) and os.path.isdir(name):
        fetch = lambda file: path if (path := Path(name, file)).is_file() else None  # noqa: E731
    elif re.fullmatch(r"\w[\w.-]*/\w[\w.-]*", name):
        fetch = partial(_downloaded, name, known.revision, False) if known else _newest(name)
    else:
        raise EncoderError(f"there is no model at {name}: name a folder, or owner/name on the hub")
    tokenizer = fetch(TOKENIZER)
    found = next(((file, path) for file in networks if tokenizer and (path := fetch(file))), None)
    if not (tokenizer and found):
        raise EncoderError(f"the model {name} lacks {TOKENIZER}, or an ONNX file ({networks[-1]})")
    network, path = found
    weights = _weights(name, network, path, fetch)
    reading = known.reading if known else reading_of(name, fetch)
    split = known.split if known else bool(weights)
    digest = _digest([tokenizer, path, *weights * split], reading)
    revision = "" if os.path.isabs(name) else tokenizer.parent.name
    return ModelFiles(Identity(name, revision, network, digest, reading, split), path, tokenizer)


def _weights(name: str, network: str, path: Path, fetch: Fetch) -> list[Path]:
    """The other files that the network names as the place of its weights."""
    data, paths = path.read_bytes(), []
    named = {data[hit.end() : hit.end() + hit[1][0]] for hit in _LOCATION.finditer(data)}
    for each in sorted(named):
        file = PurePosixPath(network).parent / each.decode(errors="replace")
        inside = not file.is_absolute() and ".." not in file.parts
        if not (inside and (found := fetch(str(file)))):
            raise EncoderError(f"the model {name} lacks {file}, which holds its weights")
        paths.append(found)
    return paths


def _digest(paths: list[Path], reading: Reading) -> str:
    """Vectors are filed by this, so it covers all that shapes them."""
    digest = hashlib.sha256()
    for path in paths:
        with path.open("rb") as file:
            while block := file.read(1 << 20):
                digest.update(block)
    if reading != Reading():
        digest.update(json.dumps(reading).encode())
    return digest.hexdigest()


def _newest(name: str) -> Fetch:
    """Ask the hub once. Out of reach, its client would retry each file that a model lacks."""
    from huggingface_hub import get_hf_file_metadata, hf_hub_url, try_to_load_from_cache

    try:
        get_hf_file_metadata(hf_hub_url(name, TOKENIZER))
    except Exception as error:  # the hub's client lets its HTTP library's errors through
        if not isinstance(try_to_load_from_cache(name, TOKENIZER), str):
            raise _out_of_reach(name, TOKENIZER, error) from error
        return partial(_downloaded, name, None, True)
    return partial(_downloaded, name, None, False)


def _downloaded(name: str, revision: str | None, offline: bool, file: str) -> Path | None:
    """A file of a known revision comes from the cache, without the network, once it is there."""
    from huggingface_hub import errors, hf_hub_download

    try:
        return Path(hf_hub_download(name, file, revision=revision, local_files_only=offline))
    except errors.RemoteEntryNotFoundError:
        return None
    except Exception as error:
        # A mirror's 404 lacks the hub's own error code, and comes wrapped.
        response = getattr(error.__cause__, "response", None)
        if offline or getattr(response, "status_code", None) == 404:
            return None
        raise _out_of_reach(name, file, error) from error


def _out_of_reach(name: str, file: str, error: Exception) -> EncoderError:
    cause = str(error).strip().splitlines()[0] if str(error).strip() else type(error).__name__
    return EncoderError(f"cannot get the model {name} from the hub ({file}): {cause}")
