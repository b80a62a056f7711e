"""Printing an exact account and then a model's words, for `explain` and `ask`."""

import argparse
import re
import shlex
import sys
from collections.abc import Iterable, Iterator
from dataclasses import asdict, astuple, replace

from scrubjay.assistant.explaining.account import Account, Fact, code
from scrubjay.assistant.explaining.conversation import Conversation
from scrubjay.errors import ModelError
from scrubjay.recording.recording import Recording
from scrubjay_app.cli.printing import print_json, print_text
from scrubjay_app.model_choice import Models
from scrubjay_models.catalog import speaks_unasked


def print_answer(
    arguments: argparse.Namespace,
    models: Models,
    recording: Recording,
    account: Account,
    question: str = "",
) -> None:
    model = models.language_model(arguments.model)
    if model is not None and not (arguments.model or speaks_unasked(model.name)):
        model = None
    if account.wish is not None:
        step, name, literal = astuple(account.wish)
        goal = ["--step", str(step), "--value", f"{name or 'return'}={literal}"]
        command = shlex.join(["scrubjay", "fix", str(arguments.recording), *goal])
        offer = Fact(f"To look for a change that meets it, run {code(command)}.")
        account = replace(account, facts=[*account.facts, offer])
    if not arguments.json:
        print_text(account.text)
        sys.stdout.flush()
    words = ""
    if model is not None:
        conversation = Conversation(model, recording)
        quotations = conversation.quotations(account)
        try:
            for passage in _passages(conversation.reply(account, question)):
                if not arguments.json:
                    lead = "" if words else f"\n{model.name} says:\n"
                    print_text(lead + quotations.marked(passage, after=words), end="")
                words += passage
        except ModelError as error:
            if arguments.model:
                raise
            print(f"scrubjay: {error}", file=sys.stderr)
        words = quotations.marked(words).strip()
    if arguments.json:
        text = "\n\n".join(filter(None, [account.text, words]))
        name = model.name if model and words else None
        print_json(
            {
                "text": text,
                "steps": account.steps,
                "model": name,
                "account": account.text,
                "understood": account.understood,
                "goal": account.wish and asdict(account.wish),
            }
        )
    elif words:
        print_text()


def _passages(pieces: Iterable[str]) -> Iterator[str]:
    """Word by word, but holding back anything that may be half of a value."""
    held = ""
    for piece in pieces:
        closed = held.count("[") <= held.count("]") and held.count("{") <= held.count("}")
        quotes = len(re.findall(r"[`\"]|(?<!\w)'|'(?!\w)", held))
        if held and piece[:1].isspace() and ((closed and quotes % 2 == 0) or "\n" in piece):
            yield held
            held = ""
        held += piece
    yield held
