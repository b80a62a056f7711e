"""Failures that are expected, as opposed to our own bugs."""


class ScrubjayError(Exception):
    """An expected failure. Its text names the cause and the remedy, and is shown as it is."""


class RecordingError(ScrubjayError):
    """A file cannot be read as a recording, or has no such step."""


class RunError(ScrubjayError):
    """A program could not be started or recorded."""


class ModelError(ScrubjayError):
    """A model is missing or damaged, or its process died."""


class Cancelled(Exception):
    """Long work stopped because its caller asked it to."""
