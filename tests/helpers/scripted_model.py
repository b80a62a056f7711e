"""A language model that says what it is told to, for testing the logic around one."""

from scrubjay.language_model import Piece


class ScriptedModel:
    name = identity = "scripted"

    def __init__(self, *replies, context_tokens=2048):
        """A rewrite takes two replies: the bug, then the code after `def name(`."""
        self.replies = list(replies)
        self.context_tokens = context_tokens
        self.prompts = []

    def count_tokens(self, text):
        return len(text) // 3 + 1

    def reply(self, messages, sampling, monitor=None):
        used = sum(self.count_tokens(message.text) for message in messages)
        assert used + sampling.max_tokens <= self.context_tokens
        self.prompts.append("\n".join(message.text for message in messages))
        text = self.replies.pop(0) if self.replies else ""
        for start in range(0, len(text), 3):
            yield Piece(text[start : start + 3])
