"""Note what turtles draw, as `turtle` notes, so that the drawing can be rewound."""

from __future__ import annotations

from math import atan2, degrees

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import FrameType
    from typing import Any

    from ..recorder import Recorder

_WATCHED = frozenset({"_goto", "_rotate", "end_fill", "_write", "_clear", "_bgcolor"})


class TurtleDrawing:
    def __init__(self, recorder: Recorder) -> None:
        self._recorder = recorder
        self._numbers: dict[int, int] = {}

    def on_call(self, frame: FrameType) -> None:
        name = frame.f_code.co_name
        if name in _WATCHED:
            try:
                note = self._note(name, frame.f_locals)
            except (KeyError, TypeError, ValueError):  # The call itself is about to fail.
                return
            if note:
                self._recorder.note("turtle", note)

    def _note(self, name: str, arguments: dict[str, Any]) -> dict[str, object] | None:
        if name == "_bgcolor":
            color = arguments["color"]
            return {"do": "background", "color": color} if type(color) is str else None
        turtle = vars(arguments["self"])
        number = self._numbers.setdefault(id(arguments["self"]), len(self._numbers))
        at, facing = _point(turtle["_position"]), _point(turtle["_orient"])
        heading = degrees(atan2(facing[1], facing[0]))
        common = {"turtle": number, "at": at, "heading": heading, "shown": bool(turtle["_shown"])}
        color = str(turtle["_pencolor"])
        if name == "_goto":
            do = "line" if turtle["_drawing"] else "move"
            stroke = {"from": at, "color": color, "width": float(turtle["_pensize"])}
            return {**common, **stroke, "do": do, "at": _point(arguments["end"])}
        if name == "_rotate":
            turn = float(arguments["angle"]) * turtle["_degreesPerAU"]
            return {**common, "do": "move", "heading": heading + turn}
        if name == "_write":
            words = {"text": str(arguments["txt"]), "align": str(arguments["align"])}
            return {
                **common,
                **words,
                "do": "text",
                "color": color,
                "size": _size(arguments["font"]),
            }
        if name == "end_fill":
            points = [_point(point) for point in turtle["_fillpath"]]
            return {**common, "do": "fill", "points": points, "color": str(turtle["_fillcolor"])}
        return {**common, "do": "clear"}


def _point(vector: Any) -> list[float]:
    x, y = vector
    return [round(float(x), 4), round(float(y), 4)]


def _size(font: Any) -> float:
    return float(font[1]) if type(font) is tuple and len(font) > 1 else 8.0
