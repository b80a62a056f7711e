"""From a default installation to a chat model. pip is real; what it finds stands in for llama.cpp,
which takes minutes to compile."""

import os
import subprocess
import zipfile
from pathlib import Path

import pip
import pytest

from tests.helpers.installations import default_installation
from tests.helpers.tiny_models import hub, write_gguf  # noqa: F401

pytestmark = pytest.mark.skipif(os.name == "nt", reason="needs links, and a compiler on the PATH")


def write_wheel(folder, name, module):
    with zipfile.ZipFile(folder / f"{name}-99-py3-none-any.whl", "w") as wheel:
        info = f"{name}-99.dist-info"
        wheel.writestr(f"{module}/__init__.py", "")
        wheel.writestr(f"{info}/METADATA", f"Metadata-Version: 2.1\nName: {name}\nVersion: 99\n")
        wheel.writestr(f"{info}/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\n")
        wheel.writestr(f"{info}/RECORD", "")


def test_nothing_is_fetched_until_all_is_there_and_agreed_to(hub, tmp_path, monkeypatch):  # noqa: F811
    python = default_installation(tmp_path / "installation")
    (libraries,) = tmp_path.glob("installation/lib/*/site-packages")
    (libraries / "pip").symlink_to(Path(pip.__file__).parent)
    hub.files["a/b/tiny.gguf"] = write_gguf(tmp_path / "t.gguf").read_bytes()
    monkeypatch.delenv("HF_HUB_OFFLINE")
    pip_settings = {
        "PIP_CONFIG_FILE": os.devnull,
        "PIP_NO_INDEX": "1",
        "PIP_FIND_LINKS": str(tmp_path),
    }

    def download(*words, compiler=python):
        command = [python, "-P", "-m", "scrubjay_app", "models", "download", "a/b/tiny.gguf"]
        environment = {**os.environ, **pip_settings, "CXX": compiler}
        return subprocess.run(
            [*command, *words], env=environment, input="", capture_output=True, text=True
        )

    assert "Missing: A C++ compiler" in download("--llama", compiler="no-such-tool").stderr
    assert "Add `--llama`" in download().stderr
    assert "llama.cpp could not be installed" in download("--llama").stderr
    assert hub.starts == []

    write_wheel(tmp_path, "llama_cpp_python", "llama_cpp")
    write_wheel(tmp_path, "jinja2", "jinja2")
    done = download("--llama")
    assert "The assistant now uses it" in done.stdout, done.stderr
