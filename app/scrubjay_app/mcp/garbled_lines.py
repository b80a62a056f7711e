"""Gets an error reply for a line that is no JSON object.

The SDK drops such a line in silence, and its sender would wait for ever. So standard input passes
through a thread that puts an invalid request in that line's place, which the SDK does answer.
"""

import json
import os
import threading
from contextlib import suppress

_INVALID_REQUEST = b'{"jsonrpc": "2.0", "id": null, "method": "garbled"}\n'


def answer_garbled_lines() -> None:
    original, (read_end, write_end) = os.dup(0), os.pipe()
    os.dup2(read_end, 0)
    os.close(read_end)
    threading.Thread(target=_relay, args=(original, write_end), daemon=True).start()


def _relay(source: int, destination: int) -> None:
    with suppress(OSError), open(source, "rb") as lines, open(destination, "wb") as server:
        for line in filter(bytes.strip, lines):
            server.write(line if _is_object(line) else _INVALID_REQUEST)
            server.flush()


def _is_object(line: bytes) -> bool:
    try:
        return isinstance(json.loads(line), dict)
    except (ValueError, RecursionError):
        return False
