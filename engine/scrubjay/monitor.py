"""How long work reports to its caller, and how the caller stops it."""

from collections.abc import Callable
from dataclasses import dataclass

from scrubjay.errors import Cancelled


@dataclass(frozen=True)
class Monitor:
    progress: Callable[[float], None] | None = None
    """Called with the share done, from 0 to 1."""
    cancelled: Callable[[], bool] | None = None
    stages: Callable[[str, int, int], None] | None = None
    """Called, by work that names its stages, with the name, the amount done and the total."""

    def is_cancelled(self) -> bool:
        return self.cancelled is not None and self.cancelled()

    def check(self) -> None:
        """Raise `Cancelled` if the caller wants the work to stop."""
        if self.is_cancelled():
            raise Cancelled

    def report(self, done: int, total: int, stage: str = "") -> None:
        """Tell the caller, or raise `Cancelled`."""
        self.check()
        if self.progress:
            self.progress(min(1.0, done / max(total, 1)))
        if self.stages and stage:
            self.stages(stage, done, total)

    def silent(self) -> "Monitor":
        """For a part of the work, whose own progress would mislead."""
        return Monitor(cancelled=self.cancelled)

    def until(self, condition: Callable[[], bool]) -> "Monitor":
        """For a part of the work that must also stop once `condition` holds, as at a deadline."""
        return Monitor(cancelled=lambda: self.is_cancelled() or condition())


UNWATCHED = Monitor()
