import subprocess
import sys
import time
from pathlib import Path

import psutil

from tests.helpers.processes import has_ended

PARENT = """
import subprocess, sys, os, time
from scrubjay.processes.guardian import scratch_folder
from scrubjay.processes.supervisor import Supervisor
sleep = [sys.executable, "-c", "import os, time; print(os.getpid(), flush=True); time.sleep(300)"]
start = [sys.executable, "-c", f"import subprocess; subprocess.run({sleep!r})"]
with scratch_folder() as folder:
    (folder / "journal").touch()
    child = Supervisor(start, folder, os.environ, stdin=None, stdout=subprocess.PIPE, stderr=None)
    print(os.getpid(), int(child.popen.stdout.readline()), folder, flush=True)
    time.sleep(300)
"""


def test_children_and_folders_do_not_outlive_a_killed_scrubjay():
    with subprocess.Popen([sys.executable, "-c", PARENT], stdout=subprocess.PIPE) as parent:
        own, sleeper, folder = parent.stdout.readline().decode().strip().split(" ", 2)
        grandchild = psutil.Process(int(sleeper))
        assert Path(folder, "journal").exists()
        psutil.Process(int(own)).kill()
    deadline = time.monotonic() + 60
    while Path(folder).exists() and time.monotonic() < deadline:
        time.sleep(0.02)
    assert not Path(folder).exists()
    assert has_ended(grandchild.pid)
