"""Files from huggingface.co: resumed where they stopped, and held to the hub's checksum."""

import os
import re
import shutil
from collections.abc import Generator
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from huggingface_hub import get_hf_file_metadata, get_session, hf_hub_url
from huggingface_hub.utils import build_hf_headers  # type: ignore[attr-defined]

from scrubjay.errors import ModelError
from scrubjay.monitor import UNWATCHED, Monitor
from scrubjay_models.checksums import compute_checksum
from scrubjay_models.progress import size_text

_TIMEOUT_SECONDS = 60
_OFFLINE_REMEDY = "Without a network, copy a GGUF file here and use `scrubjay models add`."


class NotOnHub(ModelError):
    """The hub answered that there is no such file."""


class _BrokenOff(ModelError):
    """The connection failed part of the way through."""


@dataclass(frozen=True)
class _HubFile:
    label: str
    url: str
    size: int
    checksum: str


def download(repository: str, filename: str, folder: Path, monitor: Monitor = UNWATCHED) -> Path:
    """Fetch one file into `folder`. What an earlier attempt left there is not fetched again."""
    remote = _look_up(repository, filename)
    folder.mkdir(parents=True, exist_ok=True)
    path = folder / Path(filename).name
    if path.exists() and _matches(path, remote, monitor):
        return path
    # With the checksum in its name, a part of one version is never continued with another.
    part = folder / f"{path.name}.{remote.checksum[:16]}.part"
    part.touch()
    check_room(folder, remote.size - part.stat().st_size)
    while (before := part.stat().st_size) < remote.size:
        try:
            _append(remote, part, monitor)
        except _BrokenOff:
            if part.stat().st_size <= before:
                raise
    if not _matches(part, remote, monitor):
        part.unlink()
        raise ModelError(f"{remote.label} arrived damaged: its checksum is wrong. Try again.")
    return part.replace(path)


def check_room(folder: Path, needed: int) -> None:
    free = shutil.disk_usage(folder).free
    if free < needed:
        raise ModelError(
            f"This needs {size_text(needed)} in {folder}, and only {size_text(free)} is free. "
            "Make room, or set SCRUBJAY_MODELS to a folder on another disk."
        )


def _look_up(repository: str, filename: str) -> _HubFile:
    label = f"{repository}/{filename}"
    # The hub's client changes its HTTP library, and so its exceptions, from release to release.
    try:
        url = hf_hub_url(repository, filename, endpoint=os.environ.get("HF_ENDPOINT"))
        found = get_hf_file_metadata(url, timeout=_TIMEOUT_SECONDS)
    except Exception as error:
        raise _refusal(label, error) from None
    if found.size is None or not re.fullmatch("[0-9a-f]{40}|[0-9a-f]{64}", found.etag or ""):
        raise ModelError(
            f"The server gave no checksum for {label}; a proxy may be in the way. {_OFFLINE_REMEDY}"
        )
    return _HubFile(label, url, found.size, str(found.etag))


def _refusal(label: str, error: Exception) -> ModelError:
    status = getattr(getattr(error, "response", None), "status_code", None)
    if status == 404:
        return NotOnHub(f"There is no {label} on Hugging Face. Check the name.")
    if status in (401, 403):
        return ModelError(
            f"Access to {label} was refused (HTTP {status}). The name may be wrong, the model may "
            "need a login (set HF_TOKEN), or this network may block it. Choose another model, or "
            "copy a GGUF file here and use `scrubjay models add`."
        )
    reason = f"HTTP {status}" if status else str(error).partition("\n")[0]
    return ModelError(f"{label} cannot be downloaded ({reason}). {_OFFLINE_REMEDY}")


def _append(remote: _HubFile, part: Path, monitor: Monitor) -> None:
    with part.open("r+b") as file, closing(_blocks(remote, part.stat().st_size)) as blocks:
        for position, block in blocks:
            file.seek(position)
            file.write(block)
            monitor.report(file.tell(), remote.size, "Downloading")
    if part.stat().st_size < remote.size:
        raise _broken_off(remote, "the server stopped early")


def _blocks(remote: _HubFile, start: int) -> Generator[tuple[int, bytes], None, None]:
    """The file's bytes with their positions, from `start` if the server allows it."""
    headers = {**build_hf_headers(), "Accept-Encoding": "identity"}
    if start:
        headers["Range"] = f"bytes={start}-"
    try:
        with get_session().stream(
            "GET", remote.url, headers=headers, follow_redirects=True, timeout=_TIMEOUT_SECONDS
        ) as response:
            if response.status_code not in (200, 206):
                raise ConnectionError(f"HTTP {response.status_code}")
            position = start if response.status_code == 206 else 0
            for block in response.iter_bytes():
                yield position, block
                position += len(block)
    except Exception as error:
        raise _broken_off(remote, str(error) or type(error).__name__) from None


def _broken_off(remote: _HubFile, reason: str) -> _BrokenOff:
    return _BrokenOff(
        f"The download of {remote.label} broke off ({reason}). Try again: it goes on from there."
    )


def _matches(path: Path, remote: _HubFile, monitor: Monitor) -> bool:
    if path.stat().st_size != remote.size:
        return False
    if len(remote.checksum) == 64:
        return compute_checksum(path, monitor) == remote.checksum
    # Small files are kept in git itself, and known by git's name for them.
    return compute_checksum(path, monitor, "sha1", b"blob %d\0" % remote.size) == remote.checksum
