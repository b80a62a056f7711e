import itertools
from pathlib import Path

import pytest

PROGRAMS = Path(__file__).parents[3] / "programs"


@pytest.mark.parametrize(
    "name", ["awkward_values", "coroutines", "half_built", "made_at_run_time", "runaway_recursion"]
)
def test_every_pane_can_draw_an_awkward_program(bench, open_source, name):
    recording = open_source((PROGRAMS / f"{name}.py").read_text(encoding="utf-8"))
    panes = itertools.cycle(["variables", "objects", "table"])
    for step in range(len(recording) - 1, 0, -max(1, len(recording) // 9)):
        bench.panes.show(next(panes))
        bench.playhead.seek(step)
        bench.window.repaint()
        assert bench.window.source.view.overlay.current == max(1, recording.step(step).line)
    assert not any("bug of its own" in text for text in bench.notices.texts)
