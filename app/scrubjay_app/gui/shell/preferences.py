"""What the window remembers between starts, in one JSON file."""

import contextlib
import json
from typing import Any, TypeVar, cast

from scrubjay import paths
from scrubjay.files import replacing

T = TypeVar("T")
_FORMAT = 1


class Preferences:
    """A folder that cannot be written only means that nothing is remembered."""

    def __init__(self, *, saved: bool = True) -> None:
        self._path = paths.config_folder() / "window.json"
        self._saved = saved
        self.problem = ""
        """For the user, if the file was there and could not be used."""
        self._values = self._read()

    def get(self, key: str, default: T) -> T:
        """The stored value if it is of the default's type."""
        value: Any = self._values.get(key, default)
        if type(default) is float and type(value) is int:
            value = float(value)
        return cast(T, value) if default is None or type(value) is type(default) else default

    def set(self, key: str, value: object) -> None:
        self._values[key] = value
        if not self._saved:
            return
        # Read again, so that two open windows do not undo each other's changes.
        stored = {**self._read(), key: value, "format": _FORMAT}
        with contextlib.suppress(OSError):
            self._path.parent.mkdir(parents=True, exist_ok=True)
            with replacing(self._path) as draft:
                draft.write_text(json.dumps(stored, indent=1), encoding="utf-8")

    def _read(self) -> dict[str, Any]:
        try:
            stored = json.loads(self._path.read_bytes(), parse_constant=str)
        except OSError:
            return {}
        except ValueError as error:
            return self._set_aside(str(error))
        if not isinstance(stored, dict) or stored.get("format") != _FORMAT:
            return self._set_aside(f'it does not say "format": {_FORMAT}')
        return stored

    def _set_aside(self, why: str) -> dict[str, Any]:
        """The next change would overwrite it, and with it the settings of every script."""
        copy = self._path.with_suffix(".unread.json")
        if self._saved:
            with contextlib.suppress(OSError):
                self._path.replace(copy)
                self.problem = f"The settings could not be read ({why}), and are kept as {copy}."
        return {}
