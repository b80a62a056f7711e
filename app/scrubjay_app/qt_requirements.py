"""What Qt needs from the system. Without it Qt aborts, so this is checked before Qt is imported."""

import ctypes
import importlib.util
import os
import platform
import sys
from typing import NamedTuple

from scrubjay.errors import ScrubjayError


class SharedLibrary(NamedTuple):
    """A shared library, and the package that holds it on each family of Linux."""

    file: str
    debian: str
    fedora: str
    arch: str


_ALWAYS = (
    SharedLibrary("libEGL.so.1", "libegl1", "libglvnd-egl", "libglvnd"),
    SharedLibrary("libGL.so.1", "libgl1", "libglvnd-glx", "libglvnd"),
    SharedLibrary("libX11.so.6", "libx11-6", "libX11", "libx11"),
    SharedLibrary("libdbus-1.so.3", "libdbus-1-3", "dbus-libs", "dbus"),
    SharedLibrary("libfontconfig.so.1", "libfontconfig1", "fontconfig", "fontconfig"),
    SharedLibrary("libglib-2.0.so.0", "libglib2.0-0", "glib2", "glib2"),
    SharedLibrary("libxkbcommon.so.0", "libxkbcommon0", "libxkbcommon", "libxkbcommon"),
)
_FOR_X11 = (
    SharedLibrary("libX11-xcb.so.1", "libx11-xcb1", "libX11-xcb", "libx11"),
    SharedLibrary("libxcb-cursor.so.0", "libxcb-cursor0", "xcb-util-cursor", "xcb-util-cursor"),
    SharedLibrary("libxcb-icccm.so.4", "libxcb-icccm4", "xcb-util-wm", "xcb-util-wm"),
    SharedLibrary("libxcb-image.so.0", "libxcb-image0", "xcb-util-image", "xcb-util-image"),
    SharedLibrary("libxcb-keysyms.so.1", "libxcb-keysyms1", "xcb-util-keysyms", "xcb-util-keysyms"),
    SharedLibrary("libxcb-randr.so.0", "libxcb-randr0", "libxcb", "libxcb"),
    SharedLibrary(
        "libxcb-render-util.so.0",
        "libxcb-render-util0",
        "xcb-util-renderutil",
        "xcb-util-renderutil",
    ),
    SharedLibrary("libxcb-shape.so.0", "libxcb-shape0", "libxcb", "libxcb"),
    SharedLibrary("libxcb-sync.so.1", "libxcb-sync1", "libxcb", "libxcb"),
    SharedLibrary("libxcb-xfixes.so.0", "libxcb-xfixes0", "libxcb", "libxcb"),
    SharedLibrary(
        "libxkbcommon-x11.so.0", "libxkbcommon-x11-0", "libxkbcommon-x11", "libxkbcommon-x11"
    ),
)


def qt_platform() -> str | None:
    """The platform plug-in that Qt will pick on Linux; None if there is no screen to draw on."""
    if chosen := os.environ.get("QT_QPA_PLATFORM"):
        return chosen.replace(";", ":").partition(":")[0]
    if os.environ.get("WAYLAND_DISPLAY"):
        return "wayland"
    return "xcb" if os.environ.get("DISPLAY") else None


def _loads(library: SharedLibrary) -> bool:
    try:
        ctypes.CDLL(library.file)
    except OSError:
        return False
    return True


def _install_command(libraries: list[SharedLibrary]) -> str:
    try:
        release = platform.freedesktop_os_release()
    except OSError:
        release = {}
    family = f"{release.get('ID')} {release.get('ID_LIKE')}".split()
    if "fedora" in family:
        command, packages = "dnf install", {library.fedora for library in libraries}
    elif "arch" in family:
        command, packages = "pacman -S", {library.arch for library in libraries}
    else:
        command, packages = "apt install", {library.debian for library in libraries}
    return f"sudo {command} {' '.join(sorted(packages))}"


def check_libraries() -> None:
    if importlib.util.find_spec("PySide6") is None:
        raise ScrubjayError("The window needs Qt. Install it: pip install PySide6-Essentials")
    if sys.platform != "linux":
        return
    needed = _ALWAYS + _FOR_X11 if qt_platform() == "xcb" else _ALWAYS
    if missing := [library for library in needed if not _loads(library)]:
        files = ", ".join(library.file for library in missing)
        raise ScrubjayError(
            f"The window needs system libraries that are missing ({files}). "
            f"Install them: {_install_command(missing)}"
        )


def check_screen() -> None:
    if sys.platform == "linux" and qt_platform() is None:
        raise ScrubjayError(
            "There is no screen to open the window on: neither DISPLAY nor WAYLAND_DISPLAY is set. "
            "Start Scrubjay from a desktop or through `ssh -X`, or use the commands in "
            "`scrubjay --help`."
        )
