"""Adding llama.cpp to an installation that lacks it, after saying what that takes."""

import importlib
import importlib.metadata
import importlib.util
import os
import shutil
import sys
import sysconfig
import tempfile
from dataclasses import dataclass
from pathlib import Path

from scrubjay.errors import ModelError
from scrubjay.monitor import UNWATCHED, Monitor
from scrubjay.processes.command import run_command
from scrubjay.processes.guardian import scratch_folder
from scrubjay_models.catalog import CATALOG
from scrubjay_models.progress import size_text
from scrubjay_models.runtime.support import llama_installed
from scrubjay_models.store import ModelStore

_BUILD_BYTES = 1_000_000_000
"""Room for pip to unpack and compile it in. It is given back afterwards."""
_BUILD_SECONDS = 3600
_BUILD_MEMORY_BYTES = 8_000_000_000
_CONVERSION_FACTOR = 2.5
_COMPILER_REMEDIES = {
    "win32": "Install Visual Studio's Build Tools, with “Desktop development with C++”.",
    "darwin": "`xcode-select --install` gets one.",
    "linux": "`sudo apt install build-essential` or `sudo dnf install gcc-c++` gets one.",
}


@dataclass(frozen=True)
class Need:
    text: str
    met: bool = True

    def __str__(self) -> str:
        return f"{'•' if self.met else 'Missing:'} {self.text}"


def needs_of(store: ModelStore, source: str) -> list[Need]:
    """All that it takes to get from here to a working chat model. Nothing is downloaded."""
    needs = [_need_for_pip()]
    if needs[0].met:
        needs += [_need_for_compiler(), _room("to compile in", _BUILD_BYTES, tempfile.gettempdir())]
    if store.get(source.lower()):
        return needs
    entry = CATALOG.get(source.lower())
    if entry is None:
        return [*needs, Need(f"A download of {source} from huggingface.co, and room for it.")]
    most = int(entry.download_size * (1 if entry.file else _CONVERSION_FACTOR))
    download = Need(f"A download of {size_text(entry.download_size)} from huggingface.co.")
    return [*needs, download, _room("for the model", most, store.folder)]


def install_llama(monitor: Monitor = UNWATCHED) -> None:
    """Into the environment that Scrubjay runs in. It can be used at once."""
    monitor.report(0, 0, "Compiling llama.cpp, which takes some minutes")
    declared = (line.partition(";") for line in importlib.metadata.requires("scrubjay") or ())
    wanted = [name.strip() for name, _, condition in declared if "llama" in condition]
    include = Path(__file__).with_name("llama-only.cmake").as_posix()
    options = f'"-DCMAKE_PROJECT_INCLUDE={include}" {os.environ.get("CMAKE_ARGS", "")}'
    with scratch_folder() as folder:
        done = run_command(
            [sys.executable, "-m", "pip", "install", "--prefer-binary", "--no-input", *wanted],
            folder,
            seconds=_BUILD_SECONDS,
            memory_bytes=_BUILD_MEMORY_BYTES,
            environment={"CMAKE_ARGS": options, "PIP_DISABLE_PIP_VERSION_CHECK": "1"},
            monitor=monitor,
        )
    importlib.invalidate_caches()
    if done.exit_code or not llama_installed():
        said = "\n".join(done.stderr.strip().splitlines()[-5:])
        raise ModelError(
            f"llama.cpp could not be installed, so no model was downloaded. pip said:\n{said}\n"
            f"`{sys.executable} -m pip install {' '.join(map(repr, wanted))}` shows the rest."
        )


def _need_for_pip() -> Need:
    what = "llama.cpp, which runs chat models."
    if getattr(sys, "frozen", False):
        return Need(f"{what} This bundle was built without it. Use one that has it.", met=False)
    if importlib.util.find_spec("pip") is None:
        remedy = "Install Scrubjay again with its `llama` extra."
        return Need(f"{what} This environment has no pip to add it with. {remedy}", met=False)
    if not os.access(sysconfig.get_path("platlib"), os.W_OK):
        remedy = "Ask whoever installed Scrubjay to add its `llama` extra."
        return Need(f"{what} You may not write to {sys.prefix}. {remedy}", met=False)
    return Need(f"{what} pip fetches it and compiles it into {sys.prefix}, in up to ten minutes.")


def _need_for_compiler() -> Need:
    names = os.environ.get("CXX", "").split()[:1] or ["c++", "g++", "clang++", "cl"]
    found = next(filter(None, map(shutil.which, names)), None)
    if sys.platform == "win32" and found is None:  # Visual Studio's is not on the PATH.
        homes = [Path(os.environ.get(name, "")) for name in ("PROGRAMFILES", "PROGRAMFILES(X86)")]
        tools = (path for home in homes for path in home.glob("Microsoft Visual Studio/*/*/VC"))
        found = next(map(str, tools), None)
    elif sys.platform == "darwin" and found == "/usr/bin/c++":  # A stub, until the tools are there.
        has_tools = run_command(["xcode-select", "-p"], Path.home(), seconds=30).exit_code == 0
        found = found if has_tools else None
    if found:
        return Need(f"A C++ compiler: {found}.")
    return Need(f"A C++ compiler. {_COMPILER_REMEDIES.get(sys.platform, '')}", met=False)


def _room(purpose: str, size: int, folder: Path | str) -> Need:
    existing = next(path for path in (Path(folder), *Path(folder).parents) if path.exists())
    free = shutil.disk_usage(existing).free
    text = f"{size_text(size)} of disk {purpose}, in {folder}, where {size_text(free)} is free."
    return Need(text, met=free >= size)
