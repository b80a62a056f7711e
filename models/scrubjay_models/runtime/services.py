"""What the model process can be asked to do."""

from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import Any

from scrubjay.language_model import Message, Sampling
from scrubjay_models.bundled.backend import MAX_BATCH, MAX_POSITIONS
from scrubjay_models.header import Header, read_header
from scrubjay_models.runtime import llama
from scrubjay_models.runtime.arrays import pack, unpack
from scrubjay_models.runtime.chat import Chat
from scrubjay_models.runtime.network import LlamaNetwork
from scrubjay_models.runtime.placement import place
from scrubjay_models.runtime.support import context_tokens


class Services:
    def __init__(
        self, model: str | None, threads: int, gpu: bool, announce: Callable[[str], None]
    ) -> None:
        self._path = Path(model or "")
        self._threads = threads
        self._gpu = gpu and bool(llama.describe_build()["gpu"])
        self._announce = announce

    def perform(
        self, request: dict[str, Any], send: Callable[[object], None], check: Callable[[], None]
    ) -> None:
        """`send` passes an item to the caller. `check` raises once the caller has cancelled."""
        match request:
            case {"do": "reply", "messages": messages, "sampling": sampling}:
                messages = [Message(**message) for message in messages]
                for piece in self._chat.reply(messages, Sampling(**sampling), check):
                    send([piece.text, piece.log_probability])
            case {"do": "count", "text": text}:
                send(self._chat.count_tokens(text))
            case {"do": "tokens read"}:
                send(self._chat.tokens_read)
            case {"do": "extend", "sequences": sequences, "inputs": inputs, "afresh": afresh}:
                send(pack(self._network.extend(sequences, unpack(inputs), afresh)))
            case {"do": "quantize", "destination": destination, "quantization": kind}:
                llama.quantize(self._path, destination, kind, self._threads, lambda *n: send(n))
            case {"do": "describe build"}:
                send(llama.describe_build())
            case _:
                raise ValueError(f"unknown request {request.get('do')!r}")

    @cached_property
    def _header(self) -> Header:
        return read_header(self._path)

    @cached_property
    def _chat(self) -> Chat:
        tokens = context_tokens(self._header)
        return Chat(self._load(tokens, 1, self._threads), tokens)

    @cached_property
    def _network(self) -> LlamaNetwork:
        # A network this small spends longer waking other threads than they save.
        return LlamaNetwork(self._load(MAX_BATCH * MAX_POSITIONS, MAX_BATCH, threads=1))

    def _load(self, tokens: int, sequences: int, threads: int) -> llama.Llama:
        loaded, device = place(
            lambda layers: llama.Llama(self._path, tokens, sequences, threads, layers),
            (self._header.number("block_count") or 0) + 1,  # The output counts as a layer.
            self._gpu,
        )
        self._announce(device)
        return loaded
