"""The few calls that we make into llama.cpp's C interface. For the model process only.

The `Llama` class is passed over: it keeps one sequence, reads control tokens out of plain text,
and hides the reason when a model fails to load.
"""

import collections
import ctypes
import os
import re
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import llama_cpp
import numpy as np
from numpy.typing import NDArray

from scrubjay.errors import ModelError
from scrubjay_models.chat_format import ChatFormat

# The bindings' annotations do not describe what ctypes accepts.
_c: Any = llama_cpp

BATCH_TOKENS = 512

_ERROR_LEVEL = 4
_errors: collections.deque[str] = collections.deque(maxlen=8)
_log_listeners: list[Callable[[str], None]] = []


def _log(level: int, text: bytes, _: object) -> None:
    line = text.decode(errors="replace").strip()
    if level == _ERROR_LEVEL:
        _errors.append(line)
    for listener in _log_listeners:
        listener(line)


_log_callback = _c.llama_log_callback(_log)
_c.llama_log_set(_log_callback, None)
_c.llama_backend_init()


def _reason() -> str:
    """The first complaint since the last one was asked for; those after it only repeat it."""
    reason = re.sub(r"^\w+: ", "", _errors[0]) if _errors else "no reason given"
    _errors.clear()
    return reason[:300]


def describe_build() -> dict[str, object]:
    return {
        "version": llama_cpp.__version__,
        "gpu": bool(_c.llama_supports_gpu_offload()),
        "features": _c.llama_print_system_info().decode(errors="replace").strip(" |"),
    }


def quantize(
    source: Path, destination: str, kind: str, threads: int, report: Callable[[int, int], None]
) -> None:
    def listen(line: str) -> None:
        if counted := re.match(r"\[ *(\d+)/ *(\d+)\]", line):
            report(int(counted[1]), int(counted[2]))

    settings = _c.llama_model_quantize_default_params()
    settings.ftype = getattr(_c, f"LLAMA_FTYPE_MOSTLY_{kind}")
    settings.nthread = threads
    settings.allow_requantize = True
    _log_listeners.append(listen)
    paths = os.fsencode(source), os.fsencode(destination)
    failed = _c.llama_model_quantize(*paths, ctypes.byref(settings))
    _log_listeners.remove(listen)
    if failed:
        raise ModelError(f"llama.cpp could not quantize the model: {_reason()}.")


class Llama:
    """A loaded model and its memory of `context_tokens` tokens, shared among `sequences`."""

    def __init__(
        self, path: Path, context_tokens: int, sequences: int, threads: int, gpu_layers: int
    ) -> None:
        _errors.clear()
        settings = _c.llama_model_default_params()
        settings.n_gpu_layers = gpu_layers
        self._model = _c.llama_model_load_from_file(os.fsencode(path), settings)
        if not self._model:
            raise ModelError(
                f"llama.cpp cannot load {path}: {_reason()}. The file is damaged, or newer than "
                "this llama.cpp. Download it again, or upgrade llama-cpp-python."
            )
        self._context = self._new_context(context_tokens, sequences, threads, gpu_layers > 0)
        if not self._context:
            _c.llama_model_free(self._model)
            raise ModelError(
                f"llama.cpp cannot start {path.name}: {_reason()}. "
                "If memory is short, close other programs or choose a smaller model."
            )
        self.gpu_layers = gpu_layers
        self._memory = _c.llama_get_memory(self._context)
        self._width = _c.llama_model_n_embd(self._model)
        self._token_batch = _c.llama_batch_init(BATCH_TOKENS, 0, 1)
        self._embedding_batch = _c.llama_batch_init(BATCH_TOKENS, self._width, 1)
        self.vocabulary = Vocabulary(self._model)

    def _new_context(self, tokens: int, sequences: int, threads: int, gpu: bool) -> object:
        settings = _c.llama_context_default_params()
        settings.n_ctx = tokens
        settings.n_batch = settings.n_ubatch = BATCH_TOKENS
        settings.n_seq_max = sequences
        settings.n_threads = settings.n_threads_batch = threads
        settings.offload_kqv = settings.op_offload = gpu
        return _c.llama_init_from_model(self._model, settings)

    def read(
        self,
        inputs: list[int] | NDArray[np.float32],
        places: Sequence[tuple[int, int]],
        wanted: Sequence[int],
    ) -> NDArray[np.float32]:
        """Read tokens, or rows that stand in for their embeddings, each at a (sequence, position).

        Gives the logits that follow the inputs whose indices are `wanted`.
        """
        if isinstance(inputs, list):
            batch = self._token_batch
            for index, token in enumerate(inputs):
                batch.token[index] = token
        else:
            batch = self._embedding_batch
            rows = np.ctypeslib.as_array(batch.embd, (BATCH_TOKENS, self._width))
            rows[: len(inputs)] = inputs
        batch.n_tokens = len(inputs)
        for index, (sequence, position) in enumerate(places):
            batch.n_seq_id[index], batch.seq_id[index][0] = 1, sequence
            batch.pos[index], batch.logits[index] = position, False
        for index in wanted:
            batch.logits[index] = True
        if status := _c.llama_decode(self._context, batch):
            raise ModelError(f"llama.cpp failed while reading (status {status}): {_reason()}.")
        logits = np.empty((len(wanted), self.vocabulary.size), np.float32)
        for row, index in zip(logits, wanted, strict=True):
            ctypes.memmove(
                row.ctypes.data, _c.llama_get_logits_ith(self._context, index), row.nbytes
            )
        if not np.isfinite(logits.max(initial=0)):
            raise ModelError("The model's weights are damaged. Download or copy it again.")
        return logits

    def forget(self, sequence: int = -1, start: int = 0) -> bool:
        """Drop a sequence (by default, all) from a position on. Some models can only drop all."""
        return bool(_c.llama_memory_seq_rm(self._memory, sequence, start, -1))


class Vocabulary:
    def __init__(self, model: object) -> None:
        self._model = model
        self._words = _c.llama_model_get_vocab(model)
        self.size: int = _c.llama_vocab_n_tokens(self._words)

    def encode(self, text: str) -> list[int]:
        """Text as text: whatever it spells, no control token comes of it."""
        data = text.encode(errors="backslashreplace")
        tokens = (_c.llama_token * (len(data) + 8))()
        count = _c.llama_tokenize(self._words, data, len(data), tokens, len(tokens), False, False)
        return list(tokens[:count])

    def decode(self, token: int) -> bytes:
        buffer = ctypes.create_string_buffer(1024)
        length = _c.llama_token_to_piece(self._words, token, buffer, len(buffer), 0, False)
        return buffer.raw[: max(length, 0)]

    def ends_reply(self, token: int) -> bool:
        return bool(_c.llama_vocab_is_eog(self._words, token))

    def _spelling(self, token: int) -> str:
        spelling: bytes = _c.llama_vocab_get_text(self._words, token) if token >= 0 else b""
        return spelling.decode(errors="replace")

    def chat_format(self) -> ChatFormat:
        template = _c.llama_model_chat_template(self._model, None)
        first = _c.llama_vocab_bos(self._words)
        controls = (t for t in range(self.size) if _c.llama_vocab_is_control(self._words, t))
        return ChatFormat(
            template=template.decode(errors="replace") if template else None,
            controls={self._spelling(token): token for token in controls},
            encode=self.encode,
            bos=self._spelling(first),
            eos=self._spelling(_c.llama_vocab_eos(self._words)),
            first_token=first if _c.llama_vocab_get_add_bos(self._words) else None,
        )
