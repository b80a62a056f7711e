"""How long work on a model reports its progress and learns that it should stop."""

from collections.abc import Callable
from dataclasses import dataclass

from scrubjay.errors import Cancelled


@dataclass(frozen=True)
class Progress:
    report: Callable[[str, int, int], None] = lambda stage, done, total: None
    """Called with what is being done, how much of it is done, and how much there is."""
    cancelled: Callable[[], bool] = lambda: False

    def tell(self, stage: str, done: int, total: int) -> None:
        """Report, or raise `Cancelled`."""
        if self.cancelled():
            raise Cancelled
        self.report(stage, done, total)


SILENT = Progress()


def size_text(size: int) -> str:
    if size >= 1e9:
        return f"{size / 1e9:.1f} GB"
    return f"{size / 1e6:.0f} MB" if size >= 1e7 else f"{size / 1e6:.1f} MB"


def describe(stage: str, done: int, total: int) -> str:
    """Large totals are bytes; small ones count tensors or steps, and are given as a share."""
    if total >= 100_000:
        return f"{stage}: {size_text(done)} of {size_text(total)}"
    return f"{stage}: {done / max(total, 1):.0%}"
