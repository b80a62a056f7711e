"""From messages to tokens, through the model's own chat template.

The template is filled with markers, never with the messages. Control tokens are picked out of the
result, and only then do the messages take the markers' places, so nothing that a message spells
can become a control token.
"""

import re
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NoReturn

import jinja2
from jinja2.sandbox import ImmutableSandboxedEnvironment

from scrubjay.errors import ModelError
from scrubjay.language_model import Message

_MARKER = re.compile("\ue000([0-9]+)\ue001")
# Transformers' own tag, which only marks the replies for training.
_GENERATION_TAG = re.compile(r"(\{%-?\s*(?:end)?)generation(?=\s*-?%\})")
_WITHOUT_TEMPLATE = (
    "{% for m in messages %}{{ m.role | capitalize }}: {{ m.content }}\n\n{% endfor %}Assistant:"
)


def _refuse(reason: str) -> NoReturn:
    raise jinja2.TemplateError(reason)


@dataclass
class ChatFormat:
    template: str | None
    controls: Mapping[str, int]
    """Each control token, by its spelling."""
    encode: Callable[[str], list[int]]
    """Must not read control tokens out of the text."""
    bos: str = ""
    eos: str = ""
    first_token: int | None = None
    """A token that every prompt must start with."""

    def prompt(self, messages: Sequence[Message], prefill: str = "") -> list[int]:
        """The tokens after which the assistant's reply goes on from `prefill`."""
        try:
            frame = self._frame(messages)
        except ModelError:
            messages = _without_system_role(messages)
            frame = self._frame(messages)
        texts = [*(message.text for message in messages), prefill]
        tokens: list[int] = []
        for index, part in enumerate(self._control_pattern.split(frame + _marker(len(messages)))):
            if index % 2:
                tokens.append(self.controls[part])
            elif text := _MARKER.sub(lambda marker: texts[int(marker[1])], part):
                tokens += self.encode(text)
        if self.first_token is not None and tokens[:1] != [self.first_token]:
            tokens.insert(0, self.first_token)
        return tokens

    def _frame(self, messages: Sequence[Message]) -> str:
        marked = [{"role": m.role, "content": _marker(i)} for i, m in enumerate(messages)]
        try:
            return self._compiled.render(
                messages=marked,
                add_generation_prompt=True,
                enable_thinking=False,
                bos_token=self.bos,
                eos_token=self.eos,
                raise_exception=_refuse,
                strftime_now=time.strftime,
            )
        except Exception as error:  # The template is the file's, and may fail in any way.
            raise ModelError(
                f"The model's chat template cannot be used ({error}). Choose another model."
            ) from None

    @cached_property
    def _compiled(self) -> jinja2.Template:
        environment = ImmutableSandboxedEnvironment(
            trim_blocks=True, lstrip_blocks=True, extensions=["jinja2.ext.loopcontrols"]
        )
        template = _GENERATION_TAG.sub(r"\1with", self.template or _WITHOUT_TEMPLATE)
        return environment.from_string(template)

    @cached_property
    def _control_pattern(self) -> re.Pattern[str]:
        longest_first = sorted(filter(None, self.controls), key=len, reverse=True)
        return re.compile(f"({'|'.join(map(re.escape, longest_first)) or '(?!)'})")


def _marker(index: int) -> str:
    return f"\ue000{index}\ue001"


def _without_system_role(messages: Sequence[Message]) -> Sequence[Message]:
    """Some templates refuse a system message. Its text then opens the user's first."""
    if [message.role for message in messages[:2]] != ["system", "user"]:
        return messages
    return [Message("user", f"{messages[0].text}\n\n{messages[1].text}"), *messages[2:]]
