import platform
import sys

import pytest

from scrubjay.errors import ScrubjayError
from scrubjay_app import qt_requirements

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux's Qt needs libraries")


@pytest.mark.parametrize(
    ("release", "command"),
    [
        ({"ID": "ubuntu"}, "apt install deb"),
        ({"ID": "rocky", "ID_LIKE": "rhel fedora"}, "dnf install rpm"),
        ({"ID": "arch"}, "pacman -S pkg"),
    ],
)
def test_a_missing_library_is_named_by_its_package(monkeypatch, release, command):
    absent = qt_requirements.SharedLibrary("libabsent.so.0", "deb", "rpm", "pkg")
    monkeypatch.setattr(qt_requirements, "_FOR_X11", (absent,))
    monkeypatch.setattr(platform, "freedesktop_os_release", lambda: release)
    monkeypatch.setenv("QT_QPA_PLATFORM", "offscreen")
    qt_requirements.check_libraries()
    monkeypatch.setenv("QT_QPA_PLATFORM", "xcb")
    with pytest.raises(ScrubjayError, match=f"libabsent.*sudo {command}$"):
        qt_requirements.check_libraries()


def test_no_screen_is_explained(monkeypatch):
    for variable in ("QT_QPA_PLATFORM", "DISPLAY", "WAYLAND_DISPLAY"):
        monkeypatch.delenv(variable, raising=False)
    with pytest.raises(ScrubjayError, match="no screen"):
        qt_requirements.check_screen()
