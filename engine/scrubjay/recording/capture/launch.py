"""Check a run's settings, and work out the command and the environment that start it."""

import marshal
import os
from dataclasses import asdict, astuple, replace
from pathlib import Path

import scrubjay.recorder
from scrubjay.errors import RunError
from scrubjay.interpreters import default_python, locate_python
from scrubjay.recorder.transport.protocol import MARSHAL_VERSION, SETTINGS_FILE
from scrubjay.recording.format.blocks import MAGIC
from scrubjay.recording.settings import RunSettings
from scrubjay.source.parsing import parse_literal

THOROUGH_STEPS = 500
"""For this many steps, a small heap is rescanned whether or not there seems to be a need."""

_STARTUP = Path(scrubjay.recorder.__file__).with_name("startup")


def complete(settings: RunSettings) -> RunSettings:
    """The same run with nothing left to chance: absolute paths, an interpreter, and seeds."""
    directory = Path(os.path.abspath(settings.directory or "."))
    if not directory.is_dir():
        raise RunError(f"The working directory {directory} does not exist. Choose another.")
    if (settings.script is None) == (settings.module is None):
        raise RunError("Say what to record: either a script or a module.")
    for name, limit in asdict(settings.limits).items():
        if not limit > 0:
            raise RunError(f"The limit on {name.replace('_', ' in ')} must be more than 0.")
    if settings.keep_last is not None and settings.keep_last < 1:
        raise RunError("The number of last steps to keep must be more than 0.")
    if settings.edit is not None:
        _check_literal(settings.edit.literal)
    given = {**os.environ, **settings.environment}.get("PYTHONHASHSEED", "")
    hash_seed = int(given) if given.isdecimal() else _new_seed()
    return replace(
        settings,
        script=settings.script and _find_script(directory, Path(settings.script)),
        python=locate_python(settings.python or default_python()),
        directory=directory,
        hash_seed=hash_seed if settings.hash_seed is None else settings.hash_seed,
        random_seed=_new_seed() if settings.random_seed is None else settings.random_seed,
    )


def command(settings: RunSettings, script_as_given: Path | str | None) -> list[str]:
    """`sys.argv[0]` is the script as it was given, wherever that still leads to it."""
    python = [str(settings.python)]
    if _ignores_environment(Path(python[0])):
        python += ["-u", str(_STARTUP / "isolated.py")]
    if settings.script is None:
        return [*python, "-m", str(settings.module), *settings.arguments]
    given = os.fspath(script_as_given or settings.script)
    leads_there = os.path.abspath(Path(settings.directory or ".", given)) == str(settings.script)
    script = given if leads_there and not given.startswith("-") else str(settings.script)
    return [*python, script, *settings.arguments]


def prepare(settings: RunSettings, folder: Path, extra: dict[str, str]) -> dict[str, str]:
    """Leave the recorder its settings, and return the environment that makes Python load it.

    The recorder puts back each variable that is changed here, so the program sees none of them.
    Only those that lead child processes to the recorder stay, if they are to be recorded.
    """
    plain = {**os.environ, **settings.environment}
    path = os.pathsep.join(filter(None, (str(_STARTUP), plain.get("PYTHONPATH"))))
    changed = {**extra, "PYTHONPATH": path, "PYTHONHASHSEED": str(settings.hash_seed)}
    put_back = {name: plain.get(name) for name in changed}
    if settings.children:
        put_back.update(PYTHONPATH=path, SCRUBJAY_PARENT_RUN=str(folder))
    for_recorder = {
        **recorder_settings(settings),
        "environment": put_back,
        "children": str(folder) if settings.children else None,
    }
    (folder / SETTINGS_FILE).write_bytes(marshal.dumps(for_recorder, MARSHAL_VERSION))
    return {**plain, **changed, "SCRUBJAY_RUN": str(folder)}


def recorder_settings(settings: RunSettings) -> dict[str, object]:
    limits = settings.limits
    return {
        "script": settings.script and str(settings.script),
        "directory": str(settings.directory),
        "include": tuple(settings.include),
        "exclude": tuple(settings.exclude),
        "start_at": settings.start_at,
        "edit": settings.edit and astuple(settings.edit),
        "random_seed": settings.random_seed,
        "steps": limits.steps,
        "items": limits.items,
        "output_bytes": limits.output_bytes,
        "thorough_steps": THOROUGH_STEPS,
    }


def _ignores_environment(python: Path) -> bool:
    """A `._pth` file is named after the program or, on Windows, after Python's DLL."""
    names = [f"{python.name}._pth", *(["python*._pth"] if os.name == "nt" else [])]
    return any(any(python.parent.glob(name)) for name in names)


def _new_seed() -> int:
    return int.from_bytes(os.urandom(4), "little")


def _find_script(directory: Path, given: Path) -> Path:
    script = Path(os.path.abspath(given if given.exists() else directory / given))
    if script.is_dir():
        if (script / "__main__.py").is_file():
            return script
        raise RunError(f"{given} is a folder. Name the script in it that you want to record.")
    try:
        with script.open("rb") as file:
            is_recording = script.is_file() and file.read(len(MAGIC)) == MAGIC
    except FileNotFoundError:
        advice = "Check the name and the folder."
        if given.suffix != ".py" and all(map(str.isidentifier, str(given).split("."))):
            advice = f"If it is a module, write `scrubjay record -m {given}`."
        raise RunError(f"There is no file {given}. {advice}") from None
    except OSError as error:
        raise RunError(f"Cannot read {given}: {error.strerror}.") from error
    if script.suffix.lower() == ".ipynb":
        raise RunError(
            f"{given} is a notebook, not a script. To record one of its cells, run "
            "`%load_ext scrubjay` in the notebook, and start the cell with `%%scrubjay`."
        )
    if is_recording:
        raise RunError(f"{given} is a recording, not a script. Open it with `scrubjay {given}`.")
    return script


def _check_literal(text: str) -> None:
    try:
        parse_literal(text)
    except (SyntaxError, ValueError, TypeError, RecursionError, MemoryError):
        raise RunError(f"{text!r} is not a literal. Write a value such as 3 or [1, 'a'].") from None
