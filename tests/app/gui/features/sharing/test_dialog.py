from scrubjay.recording.recording import Recording
from scrubjay_app.gui.features import sharing
from scrubjay_app.gui.features.sharing.dialog import ShareDialog
from tests.helpers.window import idle


def test_share_leaves_out_what_is_ticked_or_typed(bench, open_source, qtbot, tmp_path):
    sharing.install(bench)
    open_source("password, token, wage, note = 'hunter22', 'plus', 51000, 'for Zebedee'\nend = 1")
    bench.actions["share"].trigger()
    dialog = bench.window.findChild(ShareDialog)
    idle(qtbot, bench)
    assert list(dialog.suspects) == ["password", "token"]
    dialog.suspects["token"].setChecked(False)
    dialog.names.setText("wage")
    dialog.texts.setPlainText("Zebedee\n")
    dialog.save(tmp_path / "shared.jay")
    idle(qtbot, bench)
    assert "Left out: password, wage." in dialog.report.text()
    with Recording.open(tmp_path / "shared.jay") as copy:
        texts = list(copy.state(len(copy) - 1).locals().values())
    assert texts == ["REDACTED", "'plus'", "REDACTED", "'for REDACTED'", "1"]
    dialog.reject()
