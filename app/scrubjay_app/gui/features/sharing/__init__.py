"""File ▸ Share: a copy of the recording without its secrets."""

from scrubjay_app.gui.shell.contributions import Action
from scrubjay_app.gui.shell.workbench import Workbench


def install(bench: Workbench) -> None:
    def share() -> None:
        from scrubjay_app.gui.features.sharing.dialog import ShareDialog

        if recording := bench.playhead.recording:
            ShareDialog(bench, recording).open()

    def is_possible() -> bool:
        """Not while part of the run is hidden: the copy would give that away."""
        return bench.playhead.recording is not None and bench.playhead.horizon is None

    tip = "Save a copy of this recording without passwords and other secrets"
    bench.actions.add(
        Action("share", "Share…", share, menu="File", group="export", tip=tip, enabled=is_possible)
    )
