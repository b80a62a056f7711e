"""The old home of these names, until their last importers use the new one."""

from scrubjay.source.line_map import line_map
from scrubjay.source.outline import Outline, outline, outline_of
from scrubjay.source.parsing import parse_quietly
from scrubjay.source.statements import head_lines, head_nodes

__all__ = [
    "Outline",
    "head_lines",
    "head_nodes",
    "line_map",
    "outline",
    "outline_of",
    "parse_quietly",
]
