"""An error in plain words: what happened, with this run's values, and what to try."""

from scrubjay.assistant.explaining.errors.exceptions import explain_exception
from scrubjay.assistant.explaining.errors.plain import PlainError
from scrubjay.assistant.explaining.errors.syntax import explain_syntax_error
from scrubjay.assistant.explaining.moment import Moment
from scrubjay.recording.recording import Recording
from scrubjay.source.parsing import SYNTAX_ERRORS

__all__ = ["PlainError", "plain_error"]


def plain_error(recording: Recording) -> PlainError | None:
    """Of the error that ended the run. None if there is nothing to add to Python's message."""
    failure = recording.ending.failure
    if failure is None:
        return None
    if failure.type_name in SYNTAX_ERRORS and failure.step is None:
        source = recording.sources.get(failure.file or "", "")
        return explain_syntax_error(source, failure.line or 0, failure.message)
    if failure.step is None:
        return None
    return explain_exception(Moment(recording, failure.step, len(recording)), failure.step)
