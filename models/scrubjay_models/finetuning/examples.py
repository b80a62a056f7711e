"""Conversations from a JSON Lines file, as the tokens that the model process would see."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from scrubjay.errors import ModelError
from scrubjay.files import decode_text
from scrubjay.language_model import Message

if TYPE_CHECKING:  # It needs Jinja2, which only comes with an extra.
    from scrubjay_models.chat_format import ChatFormat

FORMAT = 1


@dataclass
class TuningExample:
    tokens: list[int] = field(default_factory=list)
    taught: list[int] = field(default_factory=list)
    """The indices of the tokens that the model should learn to write: the assistant's."""


def read_conversations(path: Path) -> list[list[Message]]:
    try:
        text = decode_text(path.read_bytes())
    except OSError as error:
        raise ModelError(f"{path} cannot be read: {error.strerror}.") from None
    # Not splitlines: JSON strings may hold the other characters that it splits at.
    lines = enumerate(text.split("\n"), 1)
    conversations = [_conversation(line, f"{path}, line {n},") for n, line in lines if line.strip()]
    if not conversations:
        raise ModelError(f"{path} holds no trajectories. Make some with `scrubjay models export`.")
    return conversations


def _conversation(line: str, place: str) -> list[Message]:
    try:
        row = json.loads(line)
        version = row.get("format", FORMAT)
        if version != FORMAT:
            raise ModelError(f"{place} is format {version!r}; this Scrubjay reads format {FORMAT}.")
        # Other tools' chat data calls the text "content".
        messages = [
            Message(turn["role"], turn.get("text", turn.get("content"))) for turn in row["messages"]
        ]
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        messages = []
    roles = [message.role for message in messages if isinstance(message.text, str)]
    turns = roles[1:] if roles[:1] == ["system"] else roles
    alternating = turns and turns == ["user", "assistant"] * (len(turns) // 2)
    if len(roles) != len(messages) or not alternating:
        raise ModelError(
            f'{place} is not a trajectory. Each line is a JSON object whose "messages" each have '
            'a "role" (user and assistant in turn) and a "text".'
        )
    return messages


def examples_of(
    messages: Sequence[Message], chat: "ChatFormat", end_token: int, max_tokens: int
) -> Iterator[TuningExample]:
    """As many whole turns as fit. Usually one example, since each prompt extends the last."""
    example = TuningExample()
    for index, message in enumerate(messages):
        if message.role != "assistant":
            continue
        prompt = chat.prompt(messages[:index])
        tokens = [*prompt, *chat.encode(message.text), end_token]
        if len(tokens) > max_tokens:
            break
        if prompt[: len(example.tokens)] != example.tokens:
            yield example
            example = TuningExample()
        example.tokens = tokens
        example.taught += range(len(prompt), len(tokens))
    if example.taught:
        yield example
