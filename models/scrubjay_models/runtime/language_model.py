"""A GGUF chat model, as the engine's `LanguageModel`."""

from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import asdict
from functools import cached_property
from pathlib import Path

from scrubjay.errors import ModelError
from scrubjay.language_model import Message, Piece, Sampling
from scrubjay.monitor import UNWATCHED, Monitor
from scrubjay_models.checksums import current_checksum
from scrubjay_models.header import read_header
from scrubjay_models.runtime.process import ModelProcess
from scrubjay_models.runtime.support import context_tokens, require_llama


class LlamaLanguageModel:
    """Making one only checks the file. The weights are loaded when they are first needed."""

    def __init__(self, path: Path) -> None:
        header = read_header(path)
        if header.purpose == "operations":
            raise ModelError(f"{path} answers operations for predictions; it cannot chat.")
        require_llama(f"The model {path.stem}")
        self.path = path
        self.name = path.stem
        self.context_tokens = context_tokens(header)
        self.knows_trajectories = header.purpose == "trajectories"
        self.process = ModelProcess(path)

    @cached_property
    def identity(self) -> str:
        try:
            return f"{self.name}-{current_checksum(self.path)[:12]}"
        except OSError as error:
            raise ModelError(f"The model {self.path} cannot be read: {error.strerror}.") from None

    def count_tokens(self, text: str) -> int:
        return int(self.process.ask({"do": "count", "text": text}))

    def reply(
        self,
        messages: Sequence[Message],
        sampling: Sampling,
        monitor: Monitor = UNWATCHED,
    ) -> Iterator[Piece]:
        request = {
            "do": "reply",
            "messages": [asdict(message) for message in messages],
            "sampling": asdict(sampling),
        }
        with closing(self.process.stream(request, monitor)) as items:
            for text, log_probability in items:
                yield Piece(text, log_probability)

    def close(self) -> None:
        self.process.close()
