"""Telling this user's desktop about Scrubjay: its menu entry, its icon and its file types."""

import contextlib
import re
import shutil
import subprocess
import sys
from pathlib import Path

import platformdirs

import scrubjay_resources
from scrubjay.errors import ScrubjayError

_ICON = Path(scrubjay_resources.__file__).parent / "icons" / "scrubjay.svg"


def set_registered(wanted: bool) -> None:
    try:
        if sys.platform == "win32":
            _set_in_registry(wanted)
        elif sys.platform == "darwin":
            raise ScrubjayError(
                "On macOS only an application bundle can have an icon and file types. "
                "`python3 packaging/bundle.py` in a clone builds Scrubjay.app."
            )
        else:
            _set_in_xdg_folders(wanted)
    except OSError as error:
        raise ScrubjayError(f"The desktop's settings cannot be changed: {error}.") from None


def _launcher() -> list[str]:
    """This very installation, whether or not it is on the PATH."""
    program = Path(sys.executable)
    if getattr(sys, "frozen", False):
        without_console = program.with_name("scrubjay-window.exe")
        arguments = ["open"]
    else:
        without_console = program.with_name("pythonw.exe")
        arguments = ["-P", "-m", "scrubjay_app", "open"]
    return [str(without_console if without_console.exists() else program), *arguments]


def _template(name: str) -> str:
    # A wheel carries a copy of the files that a clone has in packaging/.
    installed = Path(__file__).with_name("desktop_files") / name
    path = installed if installed.exists() else Path(__file__).parents[2] / "packaging" / name
    return path.read_text(encoding="utf-8")


def _quote(word: str) -> str:
    """For the Exec key, which is unescaped twice: as a string, then as a command line."""
    if re.fullmatch(r"[\w/.+-]+", word):
        return word
    quoted = '"' + re.sub(r'["`$\\]', r"\\\g<0>", word) + '"'
    return quoted.replace("\\", "\\\\").replace("%", "%%")


def _set_in_xdg_folders(wanted: bool) -> None:
    data = platformdirs.user_data_path()
    command = " ".join(map(_quote, _launcher()))
    entry = _template("scrubjay.desktop").replace("Exec=scrubjay open", f"Exec={command}")
    files = {
        data / "applications/scrubjay.desktop": entry,
        data / "mime/packages/scrubjay.xml": _template("scrubjay.xml"),
        data / "icons/hicolor/scalable/apps/scrubjay.svg": _ICON.read_text(encoding="utf-8"),
    }
    for path, text in files.items():
        if wanted:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text, encoding="utf-8")
        else:
            path.unlink(missing_ok=True)
    for tool, folder in (
        ("update-mime-database", "mime"),
        ("update-desktop-database", "applications"),
    ):
        if shutil.which(tool) and (data / folder).is_dir():
            subprocess.run([tool, data / folder], capture_output=True, check=False)


if sys.platform == "win32":
    import winreg

    def _set_in_registry(wanted: bool) -> None:
        keys = {
            ".jay": "Scrubjay.File",
            ".lesson": "Scrubjay.File",
            "Scrubjay.File": "Scrubjay file",
            r"Scrubjay.File\shell": "open",
            r"Scrubjay.File\shell\open": "Open in Scrubjay",
            r"Scrubjay.File\shell\open\command": f'{subprocess.list2cmdline(_launcher())} "%1"',
        }
        # A key can be deleted only after those below it.
        for key in keys if wanted else reversed(keys):
            path = rf"Software\Classes\{key}"
            if wanted:
                winreg.SetValue(winreg.HKEY_CURRENT_USER, path, winreg.REG_SZ, keys[key])
                continue
            with contextlib.suppress(FileNotFoundError):
                if winreg.QueryValue(winreg.HKEY_CURRENT_USER, path) == keys[key] or key[0] != ".":
                    winreg.DeleteKey(winreg.HKEY_CURRENT_USER, path)
