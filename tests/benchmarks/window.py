"""How soon the window is drawn on a long recording, and how fast it follows a drag.

    python tests/benchmarks/window.py [--steps 1000000] [--workloads calls growth]

It uses the screen if there is one, and Qt's offscreen platform if not. Every feature is installed.
A launch is timed from before the process starts until its first complete frame, and until the
frame whose timeline has all the calls. A redraw is one mouse move on the timeline and all the
painting that follows; the drag crosses the whole run and comes back, three pixels at a time.
A step is one step into, in the middle of the run, with every pane redrawn in full.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

WORKLOADS = Path(__file__).parents[1] / "workloads"
LAUNCHES = 3


def measure_in_this_process(path, size, panes, drag):
    from PySide6.QtCore import QEventLoop, QPoint, Qt
    from PySide6.QtTest import QTest

    from scrubjay_app.gui.shell.launch import LaunchRequest, open_window, settle, start_application
    from scrubjay_app.gui.shell.moving.overview import Overview

    application = start_application()
    window = open_window(LaunchRequest(file=path, size=size))
    QTest.qWaitForWindowExposed(window)
    application.processEvents()
    result = {"drawn": time.time()}
    if (overview := window.findChild(Overview)).shape is None:
        loop = QEventLoop()
        overview.changed.connect(loop.quit)
        loop.exec()
    application.processEvents()
    result["complete"] = time.time()
    if drag:
        for pane in panes:
            window.bench.panes.show(pane)
        settle(window.bench, patience=5)
        timeline, result["redraws"] = window.timeline, []
        xs = range(int(timeline.scale.left), int(timeline.scale.left + timeline.scale.width), 3)
        QTest.mousePress(timeline, Qt.MouseButton.LeftButton, pos=QPoint(xs[0], 8))
        for x in [*xs, *reversed(xs)]:
            started = time.perf_counter()
            QTest.mouseMove(timeline, QPoint(x, 8))
            application.processEvents()
            result["redraws"].append((time.perf_counter() - started) * 1000)
        QTest.mouseRelease(timeline, Qt.MouseButton.LeftButton, pos=QPoint(xs[0], 8))
        assert window.bench.playhead.step < len(window.bench.playhead.recording) / 100
        window.bench.playhead.seek(window.bench.playhead.last // 2)
        result["steps"] = []
        for action in ["step-into"] * 100 + ["step-into-back"] * 100:
            started = time.perf_counter()
            window.bench.actions[action].trigger()
            application.processEvents()
            result["steps"].append((time.perf_counter() - started) * 1000)
    window.shut_down()
    print(json.dumps(result))


def launch(path, arguments, drag):
    command = [sys.executable, "-P", __file__, "--child", path, "--size", arguments.size]
    command += ["--panes", *arguments.panes, *(["--drag"] * drag)]
    started = time.time()
    result = json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)
    return result["drawn"] - started, result["complete"] - started, result


def record_workload(name, steps, folder):
    from scrubjay.recording.capture.run import record
    from scrubjay.recording.settings import Limits, RunSettings

    path = folder / f"{name}-{steps}.jay"
    if not path.exists():
        script = WORKLOADS / f"{name}.py"
        settings = RunSettings(script, arguments=(str(steps),), limits=Limits(steps=steps))
        with record(settings, path) as recording:
            assert len(recording) >= steps, recording.ending
    return path


def percentiles(times):
    return f"{statistics.median(times):17.1f} {statistics.quantiles(times, n=20)[-1]:6.1f}"


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--steps", type=int, default=1_000_000)
    parser.add_argument(
        "--workloads", nargs="+", default=sorted(p.stem for p in WORKLOADS.glob("*.py"))
    )
    parser.add_argument("--size", default="1280x720")
    parser.add_argument("--panes", nargs="*", default=[], help="bring these to the front")
    parser.add_argument("--keep", type=Path, help="a folder that keeps the recordings")
    parser.add_argument("--child", type=Path, help=argparse.SUPPRESS)
    parser.add_argument("--drag", action="store_true", help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.child:
        size = tuple(map(int, arguments.size.split("x")))
        return measure_in_this_process(arguments.child, size, arguments.panes, arguments.drag)
    if sys.platform == "linux" and not {"DISPLAY", "WAYLAND_DISPLAY"} & set(os.environ):
        os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    # An installed copy has its bytecode.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    print("workload     drawn s  complete s  drag ms: median    p95  step ms: median    p95")
    with tempfile.TemporaryDirectory() as folder:
        os.environ["XDG_CONFIG_HOME"] = os.environ["XDG_CACHE_HOME"] = folder
        for name in arguments.workloads:
            path = record_workload(name, arguments.steps, arguments.keep or Path(folder))
            runs = [launch(path, arguments, drag=n == 0) for n in range(LAUNCHES)]
            drawn, complete = (statistics.median(run[n] for run in runs) for n in (0, 1))
            times = "".join(percentiles(runs[0][2][kind]) for kind in ("redraws", "steps"))
            print(f"{name:12} {drawn:7.2f} {complete:11.2f}{times}", flush=True)
    return None


if __name__ == "__main__":
    main()
