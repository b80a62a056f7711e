"""The model process. `process.py` describes the messages."""

import json
import os
import queue
import sys
import threading
from collections.abc import Callable
from typing import IO, Any

from scrubjay.errors import Cancelled, ModelError


def _take_pipes() -> tuple[IO[bytes], IO[bytes]]:
    """Move the pipes off descriptors 0 and 1, where native code may read and print."""
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    replies.write(b"\n")
    return requests, replies


class _Worker:
    def __init__(self, requests: IO[bytes], replies: IO[bytes]) -> None:
        self._requests = requests
        self._replies = replies
        self._waiting: queue.SimpleQueue[dict[str, Any]] = queue.SimpleQueue()
        self._wanted: set[int] = set()

    def serve(self) -> None:
        settings = json.loads(self._requests.readline())
        threading.Thread(target=self._listen, daemon=True).start()
        perform = self._load(settings)
        while True:
            self._answer(self._waiting.get(), perform)

    def _listen(self) -> None:
        for line in self._requests:
            request = json.loads(line)
            if "cancel" in request:
                self._wanted.discard(request["cancel"])
            else:
                self._wanted.add(request["number"])
                self._waiting.put(request)
        os._exit(0)  # The parent has gone, so whatever is being worked on is for nobody.

    def _load(self, settings: dict[str, Any]) -> Callable[..., None]:
        try:
            from scrubjay_models.runtime.services import Services
        except (ImportError, OSError, RuntimeError, AttributeError) as error:
            message = (
                f"llama.cpp cannot be loaded ({error}). In Scrubjay's environment, "
                "`pip install --force-reinstall llama-cpp-python` builds it afresh."
            )

            def refuse(*_: object) -> None:
                raise ModelError(message)

            return refuse
        return Services(**settings, announce=lambda device: self._send(device=device)).perform

    def _answer(self, request: dict[str, Any], perform: Callable[..., None]) -> None:
        number = request.pop("number")

        def check() -> None:
            if number not in self._wanted:
                raise Cancelled

        try:
            check()
            perform(request, lambda item: self._send(number=number, item=item), check)
            self._send(number=number, end=True)
        except Cancelled:
            pass
        except ModelError as error:
            self._send(number=number, error=str(error))
        self._wanted.discard(number)

    def _send(self, **message: object) -> None:
        self._replies.write(json.dumps(message).encode() + b"\n")
        self._replies.flush()


def main() -> None:
    try:
        _Worker(*_take_pipes()).serve()
    except Exception as error:
        # Python's orderly exit would wait on the listening thread's hold of its pipe.
        sys.excepthook(type(error), error, error.__traceback__)
        sys.stderr.flush()
        os._exit(1)


if __name__ == "__main__":
    main()
