"""Keeping prompts short: reading one is most of a small model's time."""

from collections.abc import Callable, Sequence

from scrubjay.errors import ModelError
from scrubjay.language_model import LanguageModel, Message, Sampling
from scrubjay.monitor import Monitor

_TOKENS_A_MESSAGE = 8
_SHORTEST_PART = 40


def capped(text: str, limit: int) -> str:
    """At most `limit` characters, cut in the middle."""
    if len(text) <= limit:
        return text
    head = limit * 2 // 3
    return f"{text[:head]} … {text[len(text) - max(0, limit - head - 3) :]}"


def fitted(model: LanguageModel, messages: Sequence[Message], reply_tokens: int) -> list[Message]:
    """Drop the oldest exchanges, then shorten the longest message, until the reply has room."""
    kept = list(messages)
    room = model.context_tokens - reply_tokens - _TOKENS_A_MESSAGE
    # No token is shorter than a byte, so a short prompt need not be counted.
    while _size(kept, lambda text: len(text.encode(errors="replace"))) > room:
        if _size(kept, model.count_tokens) <= room:
            break
        if len(kept) > 3:
            del kept[1:3]
            continue
        index = max(range(len(kept)), key=lambda i: len(kept[i].text))
        role, text = kept[index].role, kept[index].text
        if len(text) <= _SHORTEST_PART:
            raise ModelError(f"{model.name} has too little room for a question. Choose another.")
        kept[index] = Message(role, capped(text, len(text) * 3 // 4))
    return kept


def _size(messages: Sequence[Message], count: Callable[[str], int]) -> int:
    return sum(count(message.text) + _TOKENS_A_MESSAGE for message in messages)


def complete(
    model: LanguageModel,
    messages: Sequence[Message],
    sampling: Sampling,
    monitor: Monitor,
) -> str:
    """The whole reply, with its prefill."""
    most = min(sampling.max_tokens, model.context_tokens // 3)
    sampling = Sampling(most, sampling.temperature, sampling.seed, sampling.stop, sampling.prefill)
    prompt = fitted(model, messages, most + model.count_tokens(sampling.prefill))
    pieces = model.reply(prompt, sampling, monitor)
    return sampling.prefill + "".join(piece.text for piece in pieces)
