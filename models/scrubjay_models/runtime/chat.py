"""Replies from a chat model, in the model process."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from scrubjay.errors import ModelError
from scrubjay.language_model import Message, Piece, Sampling
from scrubjay_models.runtime.llama import BATCH_TOKENS, Llama
from scrubjay_models.runtime.sampling import ReplyText, pick

# A prompt is read in portions, with a chance to cancel between them. On a CPU larger ones are
# no faster.
_CPU_PORTION = 64


class Chat:
    def __init__(self, llama: Llama, context_tokens: int) -> None:
        self._llama = llama
        self._context_tokens = context_tokens
        self._format = llama.vocabulary.chat_format()
        self._remembered: list[int] = []
        self.tokens_read = 0
        """How many prompt tokens have been computed rather than reused."""

    def count_tokens(self, text: str) -> int:
        return len(self._llama.vocabulary.encode(text))

    def reply(
        self, messages: Sequence[Message], sampling: Sampling, check: Callable[[], None]
    ) -> Iterator[Piece]:
        prompt = self._format.prompt(messages, sampling.prefill)
        self._check_room("The prompt", len(prompt))
        logits = self._read_prompt(prompt, check)
        vocabulary = self._llama.vocabulary
        random = np.random.default_rng(sampling.seed % 2**64)
        text = ReplyText(sampling.stop)
        for left in reversed(range(sampling.max_tokens)):
            token, log_probability = pick(logits, sampling.temperature, random)
            if vocabulary.ends_reply(token):
                break
            if piece := text.add(vocabulary.decode(token), log_probability):
                yield piece
            if text.stopped or not left:
                break
            check()
            self._check_room("The prompt with its reply", len(self._remembered) + 1)
            logits = self._read([token])
        if piece := text.rest():
            yield piece

    def _check_room(self, what: str, tokens: int) -> None:
        if tokens > self._context_tokens:
            raise ModelError(
                f"{what} is too long for this model: {tokens:,} tokens, with room for "
                f"{self._context_tokens:,}. Ask about less at a time."
            )

    def _read_prompt(self, prompt: list[int], check: Callable[[], None]) -> NDArray[np.float32]:
        # The last token is always read again, because its logits were not kept.
        shared = 0
        for old, new in zip(self._remembered, prompt[:-1], strict=False):
            if old != new:
                break
            shared += 1
        if not self._llama.forget(0, shared):
            self._llama.forget()
            shared = 0
        del self._remembered[shared:]
        portion = BATCH_TOKENS if self._llama.gpu_layers else _CPU_PORTION
        for start in range(shared, len(prompt), portion):
            check()
            tokens = prompt[start : start + portion]
            logits = self._read(tokens)
            self.tokens_read += len(tokens)
        return logits

    def _read(self, tokens: list[int]) -> NDArray[np.float32]:
        start = len(self._remembered)
        places = [(0, start + offset) for offset in range(len(tokens))]
        logits: NDArray[np.float32] = self._llama.read(tokens, places, [len(tokens) - 1])[0]
        self._remembered += tokens
        return logits
