"""Declining to predict."""


class Abstention(Exception):
    """The predictor cannot know. The text is one sentence that tells the user why."""


DEAD_ENDS = (
    Abstention,
    RecursionError,
    ArithmeticError,
    AttributeError,
    LookupError,
    TypeError,
    ValueError,
)
"""What ends a walk. A wrong answer can be of a type that no real run could hold there."""


def reason_for(dead_end: Exception) -> str:
    if isinstance(dead_end, Abstention):
        return str(dead_end)
    if isinstance(dead_end, RecursionError):
        return "The program or its data is nested too deeply for the predictor."
    return f"The predictor came to a state that it cannot follow ({type(dead_end).__name__})."
