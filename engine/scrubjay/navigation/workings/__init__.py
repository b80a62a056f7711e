"""How a line was worked out: the true value of each of its parts, in Python's order."""

from scrubjay.navigation.workings.parts import LinePart, Workings
from scrubjay.navigation.workings.statements import workings

__all__ = ["LinePart", "Workings", "workings"]
