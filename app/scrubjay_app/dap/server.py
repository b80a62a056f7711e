"""Answers requests one at a time, while another thread listens for those that interrupt."""

import queue
import threading
from typing import BinaryIO

from scrubjay.errors import ScrubjayError
from scrubjay_app.bug_log import log_bug
from scrubjay_app.dap.adapter import Adapter
from scrubjay_app.dap.wire import Arguments, Json, RequestError, Sender, read_messages


def serve(requests: BinaryIO, replies: BinaryIO) -> None:
    """Until the client disconnects, or closes the stream."""
    sender = Sender(replies)
    adapter = Adapter(sender)
    waiting: queue.SimpleQueue[Json | RequestError | None] = queue.SimpleQueue()

    def listen() -> None:
        try:
            for message in read_messages(requests):
                if isinstance(message, dict):
                    adapter.interrupt(message.get("command"))
                waiting.put(message)
        finally:
            adapter.interrupt("disconnect")
            waiting.put(None)

    threading.Thread(target=listen, daemon=True).start()
    try:
        while not adapter.disconnected and (message := waiting.get()) is not None:
            if isinstance(message, RequestError):
                sender.refuse({}, str(message))
            elif message.get("type") not in ("response", "event"):
                _answer(adapter, sender, message)
    finally:
        adapter.close()


def _answer(adapter: Adapter, sender: Sender, request: Json) -> None:
    try:
        message = Arguments(request)
        message.need("seq", int)
        arguments = Arguments(message.get("arguments", dict, {}))
        body = adapter.handle(message.need("command", str), arguments)
    except Exception as error:
        sender.refuse(request, _reason(error))
        return
    sender.respond(request, body)
    try:
        adapter.follow_up()
    except Exception as error:
        adapter.give_up_moving(_reason(error))


def _reason(error: Exception) -> str:
    return str(error) if isinstance(error, ScrubjayError) else log_bug(error)
