"""Build a standalone folder, dist/scrubjay, for machines with no network and no administrator."""

import argparse
import os
import platform
import shutil
import subprocess
import sys
from pathlib import Path

from bootstrap import CONSTRAINTS, ROOT, Environment, check_compiler, cmake_arguments, fail, say

_IS_MAC = sys.platform == "darwin"
# A build tuned to this processor would die on others. AVX2 has been in PCs since 2013.
# OpenMP stays on: without it, llama.cpp's threads never sleep, and it crawls on a busy machine.
_PORTABLE = ["-DGGML_NATIVE=OFF"]
_AVX2 = [f"-DGGML_{feature}=ON" for feature in ("AVX", "AVX2", "FMA", "F16C")]

# With a `._pth` file, Python would not let a script import the modules beside it.
_NOT_NEEDED = ("__pycache__", "conda-meta", "include", "man", "*.a", "*.pdb", "*._pth")
_TRY_PYTHON = """
import compileall, ctypes, os, sqlite3, ssl, sys
assert sys.version_info >= (3, 9), "it is too old"
assert os.path.samefile(sys.prefix, sys.argv[1]), "it still uses " + sys.prefix
if os.path.exists("/proc/self/maps") and sys.platform == "linux":
    for line in open("/proc/self/maps"):
        assert "libpython" not in line or os.path.realpath(sys.prefix) in line, line
compileall.compile_dir(os.path.dirname(os.__file__), quiet=2)
"""


def _arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--model",
        action="append",
        default=[],
        help="put a chat model inside: a .gguf file, or a name to download (may be repeated)",
    )
    parser.add_argument(
        "--python",
        type=Path,
        metavar="FOLDER",
        help="put this self-contained Python inside, for programs to run on",
    )
    llama = parser.add_mutually_exclusive_group()
    llama.add_argument(
        "--llama-wheel", type=Path, help="use this llama-cpp-python instead of compiling one"
    )
    llama.add_argument(
        "--no-llama", action="store_true", help="leave out chat models, and need no compiler"
    )
    parser.add_argument(
        "--constraints", type=Path, default=CONSTRAINTS, help="the versions to install"
    )
    parser.add_argument("--output", type=Path, default=ROOT / "dist", help="default: dist")
    parser.add_argument("--work", type=Path, default=ROOT / "build", help="default: build")
    return parser.parse_args()


def _run(*command: str | Path, **variables: str) -> None:
    if subprocess.call([str(word) for word in command], env={**os.environ, **variables}):
        fail(f"this failed, as it says above: {' '.join(map(str, command))}")


def _portable_llama(python: Path, folder: Path) -> Path:
    """Compiled once, and kept in `folder` for the next bundle."""
    if not any(folder.glob("*.whl")):
        check_compiler()
        say("compiling llama.cpp for ordinary processors, which takes some minutes")
        is_pc = platform.machine().lower() in ("x86_64", "amd64")
        options = cmake_arguments(*_PORTABLE, *(_AVX2 if is_pc else []))
        # pip's cache does not know which options a wheel was built with.
        build = ["wheel", "--quiet", "--no-deps", "--no-cache-dir", "--wheel-dir", str(folder)]
        pinned = ["--constraint", str(CONSTRAINTS), "llama-cpp-python"]
        _run(python, "-m", "pip", *build, *pinned, CMAKE_ARGS=options)
    return next(folder.glob("*.whl"))


def _install(python: Path, constraints: Path, llama: Path | None) -> None:
    pip: list[str | Path] = [python, "-m", "pip", "install", "--quiet"]
    ours = [ROOT, llama] if llama else [ROOT]
    _run(*pip, "--constraint", constraints, "pyinstaller>=6.10", *ours)
    # The version numbers may be those of last time, while the contents are not.
    _run(*pip, "--force-reinstall", "--no-deps", *ours)
    if llama is None:
        _run(python, "-m", "pip", "uninstall", "--quiet", "--yes", "llama-cpp-python")


def _python_in(folder: Path) -> Path:
    return folder / ("python.exe" if os.name == "nt" else "bin/python3")


def _add_python(source: Path, folder: Path) -> None:
    say(f"copying the Python in {source}")
    shutil.copytree(source, folder, symlinks=True, ignore=shutil.ignore_patterns(*_NOT_NEEDED))
    for tests in [*folder.glob("Lib/test"), *folder.glob("lib/python3*/test")]:
        shutil.rmtree(tests, ignore_errors=True)
    # This also compiles the library, since the bundle may be read-only where it is used.
    if subprocess.call([_python_in(folder), "-I", "-c", _TRY_PYTHON, folder]):
        fail(
            f"the Python in {source} does not work from a copy. Use one that can be moved: "
            "python.org's on Windows, conda-forge's, or one from `uv python install`."
        )


def _add_models(program: Path, folder: Path, models: list[str]) -> None:
    for model in models:
        action = ["add"] if os.path.isfile(model) else ["download", "--no-llama"]
        _run(program, "models", *action, model, SCRUBJAY_MODELS=str(folder))
    shutil.rmtree(folder / ".unfinished", ignore_errors=True)


def main() -> None:
    arguments = _arguments()
    work, output = arguments.work.absolute(), arguments.output.absolute()
    if arguments.python and not _python_in(arguments.python).exists():
        fail(f"there is no {_python_in(arguments.python)}. Give --python the folder of a Python.")
    if arguments.python and (arguments.python / "pyvenv.cfg").exists():
        fail(f"{arguments.python} is a virtual environment, which holds no Python of its own.")
    if arguments.model and arguments.no_llama:
        fail("a chat model needs llama.cpp. Leave out --model or --no-llama.")
    environment = Environment(work / "bundle-environment")
    environment.create()
    llama = arguments.llama_wheel and arguments.llama_wheel.absolute()
    if not (llama or arguments.no_llama):
        llama = _portable_llama(environment.python, work / "portable-llama")
    say("installing Scrubjay and PyInstaller")
    _install(environment.python, arguments.constraints, llama)
    say("collecting the bundle")
    places = ["--distpath", str(output), "--workpath", str(work / "pyinstaller")]
    options = ["--noconfirm", "--clean", "--log-level=WARN", *places]
    _run(environment.python, "-P", "-m", "PyInstaller", *options, ROOT / "packaging/scrubjay.spec")

    _finish(output, arguments.python, arguments.model)


def _finish(output: Path, python: Path | None, models: list[str]) -> None:
    folder = output / "scrubjay"
    program = folder / ("scrubjay.exe" if os.name == "nt" else "scrubjay")
    application = output / "Scrubjay.app"
    if _IS_MAC:
        # Only code may lie beside the program in a signed application.
        folder, program = (
            application / "Contents/Resources",
            application / "Contents/MacOS/scrubjay",
        )
    shutil.copy(ROOT / "LICENSE", folder)
    if python:
        _add_python(python, folder / "python")
    _add_models(program, folder / "models", models)
    _run(program, "doctor", "--only", "recorder", "--only", "llama.cpp", "--only", "models")
    if _IS_MAC:
        # PyInstaller signed it, and all that was added since has broken that signature.
        _run("codesign", "--force", "--deep", "--sign", "-", application)
        _run("codesign", "--verify", "--deep", "--strict", application)
    say(f"the bundle is ready: {program}")


if __name__ == "__main__":
    main()
