"""A process and everything that it started."""

import sys
from contextlib import suppress

import psutil

from scrubjay.processes.groups import Group


class Family:
    """Once a process has gone, nothing says who its children were. So they are remembered."""

    def __init__(self, pid: int) -> None:
        self._pid = pid
        self._group = Group(pid)
        self._members: set[psutil.Process] = set()
        with suppress(psutil.Error):
            self._members.add(psutil.Process(pid))

    def refresh(self) -> None:
        """Slow, since it reads the system's whole table of processes."""
        living = {member for member in self._members if member.is_running()}
        found: set[psutil.Process] = set()
        for member in sorted(living, key=lambda member: member.pid != self._pid):
            if member not in found:
                with suppress(psutil.Error):
                    found.update(member.children(recursive=True))
        self._members = living | found

    def member(self, pid: int) -> psutil.Process | None:
        with suppress(psutil.Error):
            process = psutil.Process(pid)
            if process in self._members or process.parent() in self._members:
                self._members.add(process)
                return process
        self.refresh()
        return next((member for member in self._members if member.pid == pid), None)

    def memory_bytes(self) -> int:
        """Of the largest member. A sum would count the pages that forks share many times over.

        The first process alone will not do: in a virtual environment on Windows it is a launcher.
        """
        largest = 0
        for member in self._members:
            with suppress(psutil.Error):
                largest = max(largest, member.memory_info().rss)
        return largest

    def kill(self) -> None:
        self.refresh()
        for member in self._members:
            with suppress(psutil.Error):
                member.kill()
        self._group.kill()
        if sys.platform != "win32":
            for member in self._members:  # A worker, or a shell's job, leads a group of its own.
                Group(member.pid).kill()
        else:
            # Until a process has quite gone, its working folder cannot be removed.
            with suppress(psutil.Error):
                psutil.wait_procs(list(self._members), timeout=2)
