"""The system's own way to end processes together, which also reaches orphans that we never saw."""

import sys

if sys.platform == "win32":
    import ctypes
    import weakref
    from ctypes import wintypes

    _kernel = ctypes.WinDLL("kernel32")
    _kernel.CreateJobObjectW.restype = _kernel.OpenProcess.restype = wintypes.HANDLE
    _SET_QUOTA_AND_TERMINATE = 0x0101

    class Group:
        """A job object. What the process starts from now on joins it."""

        def __init__(self, pid: int) -> None:
            self._job = wintypes.HANDLE(_kernel.CreateJobObjectW(None, None))
            weakref.finalize(self, _kernel.CloseHandle, self._job)
            process = wintypes.HANDLE(_kernel.OpenProcess(_SET_QUOTA_AND_TERMINATE, False, pid))
            _kernel.AssignProcessToJobObject(self._job, process)
            _kernel.CloseHandle(process)

        def kill(self) -> None:
            _kernel.TerminateJobObject(self._job, 1)

else:
    import os
    import signal
    from contextlib import suppress

    class Group:
        """The process group that `pid` leads, if it leads one."""

        def __init__(self, pid: int) -> None:
            self._pid = pid

        def kill(self) -> None:
            with suppress(OSError):
                os.killpg(self._pid, signal.SIGKILL)
