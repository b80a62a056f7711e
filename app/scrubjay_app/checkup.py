"""What `scrubjay doctor` looks at. Each check uses the real thing, and says how to mend it."""

import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from scrubjay import paths
from scrubjay.errors import ScrubjayError
from scrubjay.interpreters import default_python, find_pythons
from scrubjay.prediction.operations import Operation
from scrubjay_app import qt_requirements
from scrubjay_app.model_choice import Models
from scrubjay_models.progress import size_text
from scrubjay_models.runtime import support
from scrubjay_models.runtime.process import ModelProcess


@dataclass(frozen=True)
class CheckupResult:
    status: Literal["ok", "note", "problem"]
    """A note is about something optional."""
    text: str


def _python() -> Iterator[CheckupResult]:
    default_python()
    default, *others = find_pythons()
    yield CheckupResult("ok", f"Programs run on Python {default.version}, {default.path}.")
    for other in others:
        yield CheckupResult("ok", f"With --python, also on {other.version}, {other.path}.")


def _recorder() -> Iterator[CheckupResult]:
    from scrubjay.recording.capture.run import record
    from scrubjay.recording.settings import RunSettings

    with tempfile.TemporaryDirectory(prefix="scrubjay-doctor-") as name:
        script = Path(name) / "trial.py"
        script.write_text("total = 1 + 1\n")
        with record(RunSettings(script, directory=Path(name)), script.with_suffix(".jay")) as run:
            if len(run):
                yield CheckupResult("ok", f"A trial program was recorded, in {len(run)} steps.")
            else:
                yield CheckupResult(
                    "problem", "A trial program gave no steps. Install Scrubjay again."
                )


def _qt() -> Iterator[CheckupResult]:
    qt_requirements.check_libraries()
    try:
        from PySide6 import QtCore, QtWidgets  # noqa: F401
    except ImportError as error:
        yield CheckupResult(
            "problem", f"Qt cannot be loaded ({error}). Reinstall PySide6-Essentials."
        )
        return
    yield CheckupResult(
        "ok", f"Qt {QtCore.qVersion()} loads, with the system libraries that it needs."
    )
    try:
        qt_requirements.check_screen()
    except ScrubjayError as error:
        yield CheckupResult("note", str(error))


def _llama() -> Iterator[CheckupResult]:
    if not support.llama_installed():
        yield CheckupResult(
            "note", f"Not installed; only chat models need it. {support.LLAMA_REMEDY}"
        )
        return
    with ModelProcess() as process:
        build = process.ask({"do": "describe build"})
    threads = support.thread_count()
    yield CheckupResult("ok", f"llama-cpp-python {build['version']} loads. Threads: {threads}.")
    if not support.gpu_allowed():
        yield CheckupResult("note", "SCRUBJAY_GPU keeps models on the CPU.")
    elif build["gpu"]:
        yield CheckupResult("ok", "It has found a GPU, and puts there as much of a model as fits.")
    elif card := _nvidia_card():
        yield CheckupResult(
            "note",
            f"It cannot use the {card}. Build it for CUDA: CMAKE_ARGS=-DGGML_CUDA=on "
            "pip install --force-reinstall --no-deps --no-cache-dir llama-cpp-python",
        )
    else:
        yield CheckupResult("ok", "Models run on the CPU: this build sees no GPU.")


def _nvidia_card() -> str | None:
    if not (tool := shutil.which("nvidia-smi")):
        return None
    try:
        command = [tool, "--query-gpu=name", "--format=csv,noheader"]
        reply = subprocess.run(command, capture_output=True, text=True, timeout=10, check=True)
    except (OSError, subprocess.SubprocessError):
        return None
    return reply.stdout.partition("\n")[0].strip()


def _models() -> Iterator[CheckupResult]:
    with Models() as models:
        bundled = models.operation_model()
        bundled.answer([Operation("binary", "+", (1, 1))])
        yield CheckupResult("ok", f"{bundled.identity} answers. {models.status()}.")
        for model in models.store.models():
            if model.header:
                yield CheckupResult(
                    "ok", f"{model.name}, {size_text(model.header.size)}, {model.path}."
                )
            else:
                yield CheckupResult("problem", str(model.problem))
        if chat := models.language_model():
            yield CheckupResult("ok", f"The assistant uses {chat.name}.")
        elif support.llama_installed():
            yield CheckupResult("note", models.why_no_language_model())


def _folders() -> Iterator[CheckupResult]:
    folders = {
        "Settings": paths.config_folder(),
        "Models": Models().store.folder,
        "Caches": paths.cache_folder(),
        "Logs": paths.log_folder(),
    }
    for name, folder in folders.items():
        existing = next(path for path in (folder, *folder.parents) if os.path.exists(path))
        if existing.is_dir() and os.access(existing, os.W_OK):
            yield CheckupResult("ok", f"{name}: {folder}")
        else:
            yield CheckupResult(
                "note", f"{name} cannot be kept: {existing} is not a writable folder."
            )
    if getattr(sys, "frozen", False):
        yield CheckupResult("ok", f"This is a standalone bundle, in {Path(sys.executable).parent}.")


CHECKS: dict[str, Callable[[], Iterator[CheckupResult]]] = {
    "python": _python,
    "recorder": _recorder,
    "qt": _qt,
    "llama.cpp": _llama,
    "models": _models,
    "folders": _folders,
}


def run_check(name: str) -> Iterator[CheckupResult]:
    try:
        yield from CHECKS[name]()
    except ScrubjayError as error:
        yield CheckupResult("problem", str(error))
