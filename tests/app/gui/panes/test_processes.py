from scrubjay.recording.settings import NO_LIMIT, Limits
from scrubjay_app.gui.panes.processes import ProcessesPane
from scrubjay_app.gui.shell.running.run_dialog import RunDialog
from tests.helpers.window import click_row, pane

POOL = """
    import multiprocessing
    def share(parts):
        return 100 // parts
    if __name__ == "__main__":
        with multiprocessing.Pool(1) as pool:
            pool.map(share, [4, 0])
"""


def test_moving_between_a_program_and_its_worker(bench, open_source, qtbot):
    program = open_source(POOL, children=True)
    left_at, rows = bench.playhead.step, pane(bench, ProcessesPane).rows
    assert any("child process at line 3" in text for text in bench.notices.texts)
    click_row(qtbot, rows, "Child process")
    assert bench.playhead.state.locals() == {"parts": "0"}
    click_row(qtbot, rows, "The program")
    assert (bench.playhead.recording.identity, bench.playhead.step) == (program.identity, left_at)


def test_unrecorded_children_are_mentioned_and_the_settings_offer_them(bench, open_source):
    open_source(POOL)
    assert any("ran unrecorded" in text for text in bench.notices.texts)
    dialog = RunDialog(bench, bench.runs.settings)
    dialog.children_too.setChecked(True)
    dialog.keeps_the_end.click()
    dialog.keep_last.setValue(5000)
    dialog.accept()
    assert (dialog.settings.children, dialog.settings.keep_last) == (True, 5000)
    assert dialog.settings.limits == Limits(steps=NO_LIMIT, seconds=NO_LIMIT)
