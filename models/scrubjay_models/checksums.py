"""A model's SHA-256, kept beside it in the format of `sha256sum`."""

import hashlib
import re
from pathlib import Path

from scrubjay.monitor import UNWATCHED, Monitor


def checksum_file(model: Path) -> Path:
    return model.with_name(f"{model.name}.sha256")


def compute_checksum(
    path: Path, monitor: Monitor = UNWATCHED, algorithm: str = "sha256", prefix: bytes = b""
) -> str:
    digest = hashlib.new(algorithm, prefix)
    size = path.stat().st_size
    with path.open("rb") as file:
        while block := file.read(1 << 22):
            digest.update(block)
            monitor.report(file.tell(), size, "Checking")
    return digest.hexdigest()


def note_checksum(model: Path, checksum: str) -> None:
    checksum_file(model).write_text(f"{checksum}  {model.name}\n", encoding="utf-8")


def noted_checksum(model: Path) -> str | None:
    try:
        match = re.match(rb"[0-9a-f]{64}", checksum_file(model).read_bytes())
    except OSError:
        return None
    return match[0].decode() if match else None


def current_checksum(model: Path) -> str:
    """The noted checksum, which saves reading gigabytes, unless the model was written since."""
    noted = noted_checksum(model)
    if noted and checksum_file(model).stat().st_mtime >= model.stat().st_mtime:
        return noted
    return compute_checksum(model)
