"""Make a virtual environment in this clone, install what is needed, and run or test Scrubjay.

    python3 packaging/bootstrap.py run [--llama] [ARGUMENTS FOR scrubjay]
    python3 packaging/bootstrap.py test [ARGUMENTS FOR pytest]

The environment is .venv, or the folder in SCRUBJAY_VENV. Later starts install nothing.
"""

# Python 3.6 must be able to run this file, if only to find a newer one or to say that it is old.
import hashlib
import os
import shutil
import subprocess
import sys
from pathlib import Path
from typing import NoReturn

ROOT = Path(__file__).resolve().parent.parent
CONSTRAINTS = ROOT / "packaging" / "constraints.txt"
OLDEST_PYTHON = (3, 11)
TEST_EXTRAS = "train,finetune,test,lint"


def say(message: str) -> None:
    print(f"bootstrap: {message}", file=sys.stderr, flush=True)


def fail(message: str) -> NoReturn:
    say(message)
    raise SystemExit(1)


def succeeds(*command: "str | Path") -> bool:
    try:
        words = [str(word) for word in command]
        return subprocess.call(words, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) == 0
    except OSError:
        return False


def suitable_python() -> str:
    """This Python if it is new enough, else a newer one from the PATH."""
    if sys.version_info[:2] >= OLDEST_PYTHON:
        return sys.executable
    for minor in range(OLDEST_PYTHON[1], OLDEST_PYTHON[1] + 6):
        found = shutil.which(f"python3.{minor}")
        if found and succeeds(found, "-c", "pass"):
            return found
    fail(
        f"Scrubjay needs Python 3.{OLDEST_PYTHON[1]} or later, and this is "
        f"{sys.version.split()[0]}. Install a newer one (python.org has them) and use it for this "
        "command. Scrubjay can still record programs that run on Python 3.9."
    )


def check_compiler() -> None:
    if os.name == "nt":
        return  # Visual Studio's compiler is not on the PATH; CMake looks for it.
    chosen = os.environ.get("CXX", "").split()[:1]
    if not any(succeeds(compiler, "--version") for compiler in chosen or ["c++", "g++", "clang++"]):
        remedy = "sudo apt install build-essential` or `sudo dnf install gcc-c++"
        if sys.platform == "darwin":
            remedy = "xcode-select --install"
        fail(
            f"llama-cpp-python has to be compiled, and there is no C++ compiler. Get one with "
            f"`{remedy}`. Or use `run` without --llama: all but the chat model works without it."
        )


def cmake_arguments(*options: str) -> str:
    """For compiling llama-cpp-python. The user's own come last, and so win."""
    include = (ROOT / "models" / "scrubjay_models" / "llama-only.cmake").as_posix()
    ours = [f'"-DCMAKE_PROJECT_INCLUDE={include}"', *options]
    return " ".join([*ours, os.environ.get("CMAKE_ARGS", "")])


class Environment:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.python = folder / ("Scripts/python.exe" if os.name == "nt" else "bin/python")

    def create(self) -> None:
        if succeeds(
            self.python, "-c", f"import pip, sys; assert sys.version_info >= {OLDEST_PYTHON}"
        ):
            return
        python = suitable_python()
        if not succeeds(python, "-c", "import venv, ensurepip"):
            fail(
                f"{python} cannot make virtual environments. On Debian and Ubuntu, "
                "`sudo apt install python3-venv` mends that."
            )
        if self.folder.exists() and (self.folder.is_file() or any(self.folder.iterdir())):
            fail(f"{self.folder} is not a working environment. Delete it, and try again.")
        say(f"making a virtual environment in {self.folder}")
        if subprocess.call([python, "-m", "venv", str(self.folder)]):
            fail(f"{self.folder} cannot be made. Set SCRUBJAY_VENV to a folder that you can write.")

    def _stamp(self, part: str) -> Path:
        """A file that is there once `part` is installed from today's requirements, at this path."""
        recipe = (ROOT / "pyproject.toml").read_bytes() + CONSTRAINTS.read_bytes() + bytes(ROOT)
        return self.folder / f"installed-{part}-{hashlib.sha256(recipe).hexdigest()[:12]}"

    def _pip(self, extras: str, pinned: bool = True, **variables: str) -> bool:
        # Relative paths, since pip reads a path with brackets or spaces as something else.
        command = [str(self.python), "-m", "pip", "install", "--quiet", "--prefer-binary"]
        command += ["--no-compile", "--disable-pip-version-check"]
        command += ["--editable", f".[{extras}]" if extras else "."]
        if pinned:
            command += ["--constraint", str(CONSTRAINTS.relative_to(ROOT))]
        variables = {**os.environ, **variables}
        return subprocess.call(command, cwd=str(ROOT), env=variables, stdout=sys.stderr) == 0

    def install(self, part: str, extras: str = "") -> None:
        if self._stamp(part).exists():
            return
        say(f"installing {part}")
        if not self._pip(extras):
            say("the tested versions could not be installed; trying the newest that fit")
            if not self._pip(extras, pinned=False):
                fail("pip failed, as it says above. It needs a network and about 1 GB of disk.")
        self._stamp(part).touch()

    def install_llama(self) -> None:
        if self._stamp("llama").exists():
            return
        # Someone who built it for their GPU keeps that build, whatever its version.
        if not succeeds(self.python, "-m", "pip", "show", "llama-cpp-python"):
            check_compiler()
            say("compiling llama-cpp-python, once; on two cores this takes about four minutes")
            if not self._pip("llama", CMAKE_ARGS=cmake_arguments()):
                fail(
                    "llama-cpp-python could not be built, as pip says above. docs/installing.md "
                    "has the requirements. `run` without --llama works without it."
                )
        self._stamp("llama").touch()

    def hand_over(self, *arguments: str) -> NoReturn:
        command = [str(self.python), *arguments]
        if os.name == "nt":
            raise SystemExit(subprocess.call(command))
        os.execv(command[0], command)


def run(environment: Environment, arguments: "list[str]") -> NoReturn:
    environment.install("Scrubjay")
    if arguments[:1] == ["--llama"]:
        environment.install_llama()
        arguments = arguments[1:]
    environment.hand_over("-P", "-m", "scrubjay_app", *arguments)


def test(environment: Environment, arguments: "list[str]") -> NoReturn:
    environment.install("Scrubjay")
    os.chdir(ROOT)
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    # Missing system libraries are reported now, not after the long installs.
    if subprocess.call([str(environment.python), "-m", "scrubjay_app", "doctor", "--only", "qt"]):
        raise SystemExit(1)
    environment.install_llama()
    environment.install("test-tools", TEST_EXTRAS)
    os.environ["SCRUBJAY_TEST_EVERYTHING"] = "1"
    # The tests already run on every core.
    for variable in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "SCRUBJAY_THREADS"):
        os.environ.setdefault(variable, "1")
    workers = min(os.cpu_count() or 1, 8)
    environment.hand_over("-m", "pytest", f"--numprocesses={workers}", *arguments)


def main(words: "list[str]") -> None:
    commands = {"run": run, "test": test}
    if not words or words[0] not in commands:
        asked = words[:1] in (["-h"], ["--help"])
        print(__doc__, file=sys.stdout if asked else sys.stderr)
        raise SystemExit(0 if asked else 2)
    environment = Environment(Path(os.environ.get("SCRUBJAY_VENV") or ROOT / ".venv").absolute())
    try:
        environment.create()
        commands[words[0]](environment, words[1:])
    except KeyboardInterrupt:
        raise SystemExit(130) from None


if __name__ == "__main__":
    main(sys.argv[1:])
