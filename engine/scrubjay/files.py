"""Writing a file so that a failure leaves the old one as it was."""

import contextlib
import os
import uuid
from pathlib import Path

from scrubjay.errors import ScrubjayError


def write_whole(path: Path, data: bytes) -> None:
    draft = path.parent / f".{uuid.uuid4().hex}.part"
    try:
        draft.write_bytes(data)
        os.replace(draft, path)
    except OSError as error:
        with contextlib.suppress(OSError):
            draft.unlink()
        raise ScrubjayError(
            f"Cannot write {path}: {error.strerror}. Choose another place."
        ) from None
