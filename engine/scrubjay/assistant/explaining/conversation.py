"""A chat model's words about an exact account, and follow-up questions."""

import re
import textwrap
from collections import deque
from collections.abc import Iterable, Iterator

from scrubjay.assistant.explaining.account import Account
from scrubjay.assistant.explaining.explainer import Explainer
from scrubjay.assistant.explaining.quotations import Quotations
from scrubjay.assistant.permission import EVERYTHING, Permission
from scrubjay.assistant.prompting import capped, fitted
from scrubjay.language_model import LanguageModel, Message, Sampling
from scrubjay.monitor import UNWATCHED, Monitor
from scrubjay.recording.recording import Recording
from scrubjay.source.outline import outline

REPLY_TOKENS = 160
_EXCHANGES_KEPT = 3
_LINES_BEFORE, _LINES_AFTER = 4, 1
_CODE_CHARACTERS = 160
_FACT_CHARACTERS = 300
_QUESTION_CHARACTERS = 300
_BLOCK = re.compile(r"```.*?```", re.DOTALL)
_ECHO = "(Its suggestion changed nothing, and is left out.)"
_SYSTEM = Message("system", "You explain Python runs in two short sentences. Use only the facts.")


class Conversation:
    def __init__(
        self, model: LanguageModel, recording: Recording, permission: Permission = EVERYTHING
    ) -> None:
        permission.require("full")
        permission.require_future()
        self.model = model
        self._recording = recording
        self._exchanges: deque[tuple[Message, Message]] = deque(maxlen=_EXCHANGES_KEPT)

    def reply(
        self,
        account: Account,
        question: str = "",
        monitor: Monitor = UNWATCHED,
    ) -> Iterator[str]:
        """Without a question it starts afresh, and explains the account."""
        if not question:
            self._exchanges.clear()
        if not account.understood:  # Its facts only say so.
            explainer = Explainer(self._recording)
            account = explainer.ending() if account.step is None else explainer.step(account.step)
        earlier = [message for exchange in self._exchanges for message in exchange]
        parts = [self._code(account), _facts(account)]
        new = [part for part in parts if part and not any(part in m.text for m in earlier[-4:])]
        request = capped(question, _QUESTION_CHARACTERS) or "Explain what happened, and why."
        asked = Message("user", "\n".join([*new, request]))
        most = min(REPLY_TOKENS, self.model.context_tokens // 3)
        prompt = fitted(self.model, [_SYSTEM, *earlier, asked], most)
        said = ""
        pieces = self.model.reply(
            prompt, Sampling(most, stop=() if question else ("\n\n",)), monitor
        )
        for text in self._without_echoes(piece.text for piece in pieces):
            said += text
            yield text
        self._exchanges.append((asked, Message("assistant", said)))

    def _without_echoes(self, pieces: Iterable[str]) -> Iterator[str]:
        """Small models often offer the program's own lines as the correction. So a block of code is
        held back until it is whole, and dropped if it changes nothing."""
        held = ""
        for piece in pieces:
            held += piece
            while block := _BLOCK.search(held):
                yield held[: block.start()] + self._unless_echo(block[0])
                held = held[block.end() :]
            start = held.find("```") if "```" in held else len(held.rstrip("`"))
            yield from filter(None, [held[:start]])
            held = held[start:]
        yield from filter(None, [self._unless_echo(held) if held.startswith("```") else held])

    def _unless_echo(self, block: str) -> str:
        suggested = _code_lines(block.partition("\n")[2].removesuffix("```"))
        wanted = textwrap.dedent("\n".join(suggested))
        for lines in map(_code_lines, self._recording.sources.values()) if suggested else ():
            starts = (n for n, line in enumerate(lines) if line.strip() == suggested[0].strip())
            if any(
                textwrap.dedent("\n".join(lines[n : n + len(suggested)])) == wanted for n in starts
            ):
                return _ECHO
        return block

    def quotations(self, account: Account) -> Quotations:
        """For checking a reply about this account."""
        known = [fact.text for fact in account.facts]
        known += [part.text for part in self._recording.output[-200:]]
        if account.step is not None:
            state = self._recording.state(account.step)
            known += [self._recording.sources.get(state.step.file, ""), *state.locals().values()]
        return Quotations(self._recording, account.step, known)

    def _code(self, account: Account) -> str:
        if account.step is None:
            return ""
        step = self._recording.step(account.step)
        lines = outline(self._recording, step.file).lines
        first = max(step.line - _LINES_BEFORE, step.site.code.first_line, 1)
        shown = [line[:100] for line in lines[first - 1 : step.line] if line.strip()]
        while len(shown) > 1 and sum(map(len, shown)) > _CODE_CHARACTERS:
            del shown[0]
        after = lines[step.line : step.line + _LINES_AFTER]
        shown += [line[:60] for line in after if line.strip() and shown and shown[-1].endswith(":")]
        return "```python\n{}\n```".format("\n".join(shown))


def _code_lines(text: str) -> list[str]:
    lines = (re.sub(r"(^|\s)#.*", "", line).rstrip() for line in text.split("\n"))
    return [line for line in lines if line]


def _facts(account: Account) -> str:
    """The first fact, any mistake, and as many of the rest as fit."""
    facts = account.facts
    chosen: list[int] = []
    room = _FACT_CHARACTERS
    for index in sorted(range(len(facts)), key=lambda i: (i > 0, facts[i].kind == "fact")):
        if len(facts[index].text) <= room or not chosen:
            chosen.append(index)
            room -= len(facts[index].text)
    lines = (capped(facts[i].text, _FACT_CHARACTERS).replace("`", "") for i in sorted(chosen))
    return "Facts: " + " ".join(lines)
