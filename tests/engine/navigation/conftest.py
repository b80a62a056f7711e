import textwrap

import pytest

from scrubjay.navigation import scanning
from scrubjay.navigation.variables import changes
from scrubjay.recording.capture.run import record
from scrubjay.recording.settings import RunSettings
from tests.helpers.navigation_samples import PROGRAMS

_recordings = {}


@pytest.fixture(params=PROGRAMS)
def sample(request, tmp_path_factory, monkeypatch):
    """Scanned in tiny blocks, so that every seam between two blocks is crossed."""
    monkeypatch.setattr(scanning, "FIRST_BLOCK", 3)
    monkeypatch.setattr(scanning, "LARGEST_BLOCK", 17)
    monkeypatch.setattr(changes, "_FIRST_REACH", 2)
    if request.param not in _recordings:
        script = tmp_path_factory.mktemp("sample") / "program.py"
        script.write_text(textwrap.dedent(PROGRAMS[request.param]).lstrip())
        _recordings[request.param] = record(RunSettings(script), script.with_suffix(".jay"))
    return _recordings[request.param]
