import shutil
import subprocess
import sys

import platformdirs
import pytest

from scrubjay_app.desktop import set_registered

pytestmark = pytest.mark.skipif(
    not (shutil.which("desktop-file-validate") and shutil.which("update-mime-database")),
    reason="needs desktop-file-utils and shared-mime-info",
)


def test_the_desktops_own_tools_accept_the_entry_and_learn_the_file_type(monkeypatch):
    monkeypatch.setattr(sys, "executable", "/opt/100% my $tools/python")
    data = platformdirs.user_data_path()
    entry = data / "applications/scrubjay.desktop"
    set_registered(True)
    checked = subprocess.run(["desktop-file-validate", entry], capture_output=True, text=True)
    assert (checked.returncode, checked.stdout) == (0, "")
    assert r'Exec="/opt/100%% my \\$tools/python" -P -m scrubjay_app open %f' in entry.read_text()
    assert "application/x-scrubjay-recording:*.jay" in (data / "mime/globs").read_text()
    opened_by = (data / "applications/mimeinfo.cache").read_text()
    assert "application/x-scrubjay-recording=scrubjay.desktop" in opened_by

    set_registered(False)
    assert list(data.rglob("scrubjay.*")) == []
    assert "jay" not in (data / "mime/globs").read_text()
