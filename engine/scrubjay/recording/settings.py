"""What to run, and within which limits."""

from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

MEGABYTE = 1_000_000
NO_LIMIT = 10**15
"""On steps or on seconds."""


@dataclass(frozen=True)
class Limits:
    """Passing any of these but `items` ends the run with the outcome `limit`."""

    steps: int = 10_000_000
    seconds: float = 600.0
    """Time spent waiting for input, or for events in a Tk window, does not count."""
    memory_bytes: int = 4_000 * MEGABYTE
    output_bytes: int = 100 * MEGABYTE
    file_bytes: int = 2_000 * MEGABYTE
    items: int = 10_000
    """How many items of one container are kept."""


@dataclass(frozen=True)
class VariableEdit:
    """Bind `name` to a Python literal, in the frame of a line step, before that line runs."""

    step: int
    name: str
    literal: str
    line: int | None = None
    """If the step turns out not to be on this line, the run is stopped instead."""


@dataclass(frozen=True)
class RunSettings:
    """One run of a program: a script, or a module as for `python -m`."""

    script: Path | None = None
    module: str | None = None
    arguments: tuple[str, ...] = ()
    python: str | None = None
    """The interpreter. By default, the one that runs Scrubjay."""
    directory: Path | None = None
    """The working directory. By default, the current one."""
    input: str | None = None
    """Text that standard input starts with."""
    environment: Mapping[str, str] = field(default_factory=dict)
    """Variables added to our own environment. They are not stored in the recording."""
    hash_seed: int | None = None
    random_seed: int | None = None
    include: tuple[str, ...] = ()
    """Patterns for files or modules to record besides the program's own."""
    exclude: tuple[str, ...] = ()
    start_at: str | None = None
    """Record nothing until a function of this name is called."""
    edit: VariableEdit | None = None
    limits: Limits = Limits()
    children: bool = False
    """Also record Python child processes, each in a file of its own."""
    keep_last: int | None = None
    """Keep at least so many of the last steps, and at most about twice as many."""


def default_limits(module: str | None = None, keep_last: int | None = None) -> Limits:
    """A real package's test suite takes tens of millions of steps, and is no endless loop."""
    if keep_last is not None:
        return Limits(steps=NO_LIMIT, seconds=NO_LIMIT)
    return Limits(steps=100_000_000) if module in ("pytest", "unittest") else Limits()


def settings_to_json(settings: RunSettings) -> dict[str, Any]:
    stored = asdict(replace(settings, environment={}, input=None))
    del stored["environment"], stored["input"]
    return {key: str(value) if isinstance(value, Path) else value for key, value in stored.items()}


def settings_from_json(stored: Mapping[str, Any]) -> RunSettings:
    """Raises KeyError, TypeError or ValueError for what `settings_to_json` did not make."""

    def optional(key: str, convert: Callable[[Any], Any]) -> Any:
        return None if stored[key] is None else convert(stored[key])

    limits = stored["limits"]
    return RunSettings(
        script=optional("script", Path),
        module=optional("module", str),
        arguments=tuple(map(str, stored["arguments"])),
        python=optional("python", str),
        directory=optional("directory", Path),
        hash_seed=optional("hash_seed", int),
        random_seed=optional("random_seed", int),
        include=tuple(map(str, stored["include"])),
        exclude=tuple(map(str, stored["exclude"])),
        start_at=optional("start_at", str),
        edit=optional("edit", _edit_from_json),
        limits=Limits(**{key: type(value)(limits[key]) for key, value in vars(Limits()).items()}),
        children=bool(stored.get("children")),
        keep_last=stored.get("keep_last") and int(stored["keep_last"]),
    )


def _edit_from_json(stored: Mapping[str, Any]) -> VariableEdit:
    line = stored["line"] and int(stored["line"])
    return VariableEdit(int(stored["step"]), str(stored["name"]), str(stored["literal"]), line)
