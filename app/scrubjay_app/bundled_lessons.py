"""The lessons that come with Scrubjay."""

from pathlib import Path

import scrubjay_resources


def bundled_lessons() -> list[Path]:
    """From first to last."""
    return sorted((Path(scrubjay_resources.__file__).parent / "lessons").glob("*.lesson"))
