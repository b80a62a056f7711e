"""What an exit status means, on each system."""

import signal

_NOT_FOUND = (127, 9009)
"""From a POSIX shell, and from Windows' `cmd`."""
_WINDOWS_CRASHES = {
    0xC0000005: "an access violation",
    0xC0000017: "a lack of memory",
    0xC000001D: "an illegal instruction",
    0xC0000094: "a division by zero in native code",
    0xC00000FD: "a stack overflow",
    0xC0000135: "a missing DLL",
    0xC000013A: "Ctrl+C",
    0xC0000374: "a corrupted heap",
    0xC0000409: "an abort",
}


def command_not_found(status: int, stderr: str = "") -> bool:
    # `cmd /c` gives 1 in place of 9009 unless the command is in a batch file.
    return status in _NOT_FOUND or (status == 1 and "is not recognized as an internal" in stderr)


def crash_name(status: int) -> str | None:
    """What killed the process, to follow "killed by". None if it exited of its own accord."""
    if status < 0:
        try:
            return f"{signal.Signals(-status).name} ({signal.strsignal(-status)})"
        except ValueError:
            return f"signal {-status}"
    # Windows' own errors. Higher numbers are a program's `sys.exit(-1)` and the like.
    if 0xC0000000 <= status < 0xC1000000:
        return f"{_WINDOWS_CRASHES.get(status, 'an error in native code')} (0x{status:X})"
    return None
