"""A `launch` request's arguments, as a recording to open or a program to record."""

import os
from dataclasses import replace
from pathlib import Path

from scrubjay.interpreters import project_python
from scrubjay.recording.settings import RunSettings, default_limits
from scrubjay_app.dap.wire import Arguments, RequestError
from scrubjay_app.typed_words import split_words


def recording_to_open(arguments: Arguments) -> Path | None:
    given = [name for name in ("program", "module", "recording") if arguments.get(name, str)]
    if len(given) != 1:
        raise RequestError(
            "The launch configuration needs one of `program`, `module` and `recording`."
        )
    name = arguments.need(given[0], str)
    is_recording = given[0] == "recording" or (given[0] == "program" and name.endswith(".jay"))
    return path_in_cwd(arguments, name) if is_recording else None


def run_settings(arguments: Arguments) -> RunSettings:
    program = arguments.get("program", str)
    script = path_in_cwd(arguments, program) if program else None
    environment = Arguments(arguments.get("env", dict, {}))
    usual = default_limits(arguments.get("module", str))
    return RunSettings(
        script=script,
        module=arguments.get("module", str) or None,
        arguments=_words(arguments),
        python=arguments.get("python", str)
        or project_python(script or path_in_cwd(arguments, "__main__.py")),
        directory=path_in_cwd(arguments, "."),
        input=arguments.get("input", str),
        environment={name: environment.get(name, str, "") for name in environment.members},
        include=arguments.texts("include"),
        exclude=arguments.texts("exclude"),
        start_at=arguments.get("startAt", str),
        limits=replace(usual, steps=arguments.count("maxSteps") or usual.steps),
    )


def path_in_cwd(arguments: Arguments, name: str) -> Path:
    folder = arguments.get("cwd", str, "")
    if "\0" in folder + name:
        raise RequestError("A file's name cannot hold a null character.")
    return Path(os.path.abspath(os.path.join(folder, name)))


def _words(arguments: Arguments) -> tuple[str, ...]:
    """Editors give a list, or one string that the user typed."""
    if not isinstance(line := arguments.members.get("args"), str):
        return arguments.texts("args")
    return split_words(line)
