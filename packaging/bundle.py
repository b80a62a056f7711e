"""Build a standalone folder, dist/scrubjay, for machines with no network and no administrator."""

import argparse
import os
import platform
import shutil
import subprocess
import sys
from pathlib import Path

from bootstrap import CONSTRAINTS, ROOT, Environment, check_compiler, cmake_arguments, fail, say

# A build tuned to this processor would die on others. AVX2 has been in PCs since 2013.
# OpenMP stays on: without it, llama.cpp's threads never sleep, and it crawls on a busy machine.
_PORTABLE = ["-DGGML_NATIVE=OFF"]
_AVX2 = [f"-DGGML_{feature}=ON" for feature in ("AVX", "AVX2", "FMA", "F16C")]


def _arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--model",
        action="append",
        default=[],
        help="put a chat model inside: a .gguf file, or a name to download (may be repeated)",
    )
    parser.add_argument(
        "--llama-wheel", type=Path, help="use this llama-cpp-python instead of compiling one"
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


def _install(python: Path, llama: Path) -> None:
    pip = [str(python), "-m", "pip", "install", "--quiet"]
    _run(*pip, "--constraint", CONSTRAINTS, "pyinstaller>=6.10", llama, ROOT)
    # The version numbers may be those of last time, while the contents are not.
    _run(*pip, "--force-reinstall", "--no-deps", llama, ROOT)


def _add_models(program: Path, models: list[str]) -> None:
    folder = program.parent / "models"
    for model in models:
        action = "add" if os.path.isfile(model) else "download"
        _run(program, "models", action, model, SCRUBJAY_MODELS=str(folder))
    shutil.rmtree(folder / ".unfinished", ignore_errors=True)


def main() -> None:
    arguments = _arguments()
    work, output = arguments.work.absolute(), arguments.output.absolute()
    environment = Environment(work / "bundle-environment")
    environment.create()
    llama = arguments.llama_wheel or _portable_llama(environment.python, work / "portable-llama")
    say("installing Scrubjay and PyInstaller")
    _install(environment.python, llama.absolute())
    say("collecting the bundle")
    places = ["--distpath", str(output), "--workpath", str(work / "pyinstaller")]
    options = ["--noconfirm", "--clean", "--log-level=WARN", *places]
    _run(environment.python, "-P", "-m", "PyInstaller", *options, ROOT / "packaging/scrubjay.spec")

    folder = output / ("Scrubjay.app/Contents/MacOS" if sys.platform == "darwin" else "scrubjay")
    program = folder / ("scrubjay.exe" if os.name == "nt" else "scrubjay")
    shutil.copy(ROOT / "LICENSE", folder)
    _add_models(program, arguments.model)
    _run(program, "doctor", "--only", "recorder", "--only", "llama.cpp", "--only", "models")
    say(f"the bundle is ready: {program}")


if __name__ == "__main__":
    main()
