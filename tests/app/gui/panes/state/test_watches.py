from PySide6.QtCore import Qt

from scrubjay_app.gui.panes.state.watches import WatchesPane
from tests.helpers.state_samples import CHAIN
from tests.helpers.window import pane, step_at, texts


def test_watches_follow_and_run_nothing(bench, open_source, qtbot, tmp_path):
    recording = open_source(CHAIN)
    watches = pane(bench, WatchesPane)
    for text in ("sum(row) + head.value", f"open({str(tmp_path / 'made')!r}, 'w')"):
        watches.entry.setText(text)
        qtbot.keyClick(watches.entry, Qt.Key_Return)
    bench.playhead.seek(step_at(recording, 11))
    assert watches.rows.row(0).cell_text(1) == "3"
    bench.actions["end"].trigger()
    assert watches.rows.row(0).cell_text(1) == "10"
    assert texts(watches.rows) and not (tmp_path / "made").exists()
