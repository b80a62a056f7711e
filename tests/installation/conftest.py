import json

import pytest

from tests.helpers.installations import BUNDLE, default_installation, run_to_its_end


@pytest.fixture(autouse=True)
def as_on_a_desktop(monkeypatch):
    for name in ("PYTHONPATH", "PYTHONDONTWRITEBYTECODE", "PYTHONIOENCODING", "PYTHONUTF8"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")


@pytest.fixture(scope="session")
def installed_python(tmp_path_factory):
    if BUNDLE:
        pytest.skip("a bundle is not a Python")
    return default_installation(tmp_path_factory.mktemp("installation"))


@pytest.fixture(scope="session")
def installed_command(request):
    if BUNDLE:
        return [BUNDLE]
    return [request.getfixturevalue("installed_python"), "-P", "-m", "scrubjay_app"]


@pytest.fixture
def installed(installed_command, tmp_path):
    """Like `scrubjay`, for the default installation. A `status` of None allows any."""

    def run(*words, status=0, input=""):
        result = run_to_its_end([*installed_command, *map(str, words)], tmp_path, input)
        assert status in (None, result.returncode), result.stdout + result.stderr
        if "--json" in words:
            result.rows = [json.loads(line) for line in result.stdout.splitlines()]
        return result

    return run
