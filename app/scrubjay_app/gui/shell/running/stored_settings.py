"""Each script's run settings, remembered between starts."""

from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from scrubjay.recording.settings import Limits, RunSettings
from scrubjay_app.gui.shell.preferences import Preferences

_SCRIPTS_KEPT = 50


def store_settings(preferences: Preferences, settings: RunSettings) -> None:
    if settings.script is None:
        return
    scripts: dict[str, object] = preferences.get("runs", {})
    scripts.pop(str(settings.script), None)
    scripts[str(settings.script)] = {
        "arguments": list(settings.arguments),
        "python": settings.python,
        "directory": str(settings.directory or settings.script.parent),
        "input": settings.input,
        "include": list(settings.include),
        "exclude": list(settings.exclude),
        "start_at": settings.start_at,
        "children": settings.children,
        "keep_last": settings.keep_last,
        "limits": asdict(settings.limits),
    }
    preferences.set("runs", dict(list(scripts.items())[-_SCRIPTS_KEPT:]))


def stored_settings(preferences: Preferences, default: RunSettings) -> RunSettings:
    scripts: dict[str, Any] = preferences.get("runs", {})
    try:
        stored = scripts[str(default.script)]
        return replace(
            default,
            arguments=tuple(stored["arguments"]),
            python=stored["python"],
            directory=Path(stored["directory"]),
            input=stored["input"],
            include=tuple(stored["include"]),
            exclude=tuple(stored["exclude"]),
            start_at=stored["start_at"],
            children=bool(stored.get("children")),
            keep_last=stored.get("keep_last"),
            limits=Limits(**stored["limits"]),
        )
    except (KeyError, TypeError):
        return default
