"""Declining to predict."""


class Abstention(Exception):
    """The predictor cannot know. The text is one sentence that tells the user why."""
