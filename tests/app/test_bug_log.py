from scrubjay_app import bug_log
from scrubjay_app.cli import main


def test_our_own_bug_is_logged_with_its_traceback(monkeypatch, capsys):
    monkeypatch.setattr(main, "_dispatch", lambda words: len(7))
    assert main.main([]) == 70
    assert f"details in {bug_log.log_file()}" in capsys.readouterr().err
    assert "len(7)" in bug_log.log_file().read_text(encoding="utf-8")
