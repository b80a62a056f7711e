"""What a turtle program has drawn, as shapes that each exist for a stretch of steps."""

import math
import re
from bisect import bisect_right
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, TypeAlias

from scrubjay.navigation.scanning import per_recording
from scrubjay.recording.recording import Recording

Point: TypeAlias = tuple[float, float]
"""As on a screen: y grows downward."""

FOR_EVER = 2**53
_MARGIN = 20.0
_FURTHEST = 1e6
_ARROW = ((0, 0), (-9, -5), (-7, 0), (-9, 5))


@dataclass
class DrawnShape:
    born: int
    """The first step that shows it."""
    points: list[Point]
    stroke: str = ""
    fill: str = ""
    width: float = 1.0
    """Of its line; for text, the size."""
    text: str = ""
    align: str = "left"
    turtle: int = 0
    gone: int = FOR_EVER


@dataclass
class Drawing:
    shapes: list[DrawnShape] = field(default_factory=list)
    """From back to front."""
    turtles: dict[int, list[DrawnShape]] = field(default_factory=dict)
    """The arrow that shows each turtle, each time that it moved."""
    backgrounds: list[tuple[int, str]] = field(default_factory=list)
    bounds: tuple[float, float, float, float] = (0, 0, 0, 0)
    """Left, top, right and bottom of the finished drawing, so that the view holds still."""

    def __bool__(self) -> bool:
        return bool(self.shapes)

    def at(self, index: int) -> Iterator[DrawnShape]:
        yield from (shape for shape in self.shapes if shape.born <= index < shape.gone)
        for arrows in self.turtles.values():
            position = bisect_right(arrows, index, key=lambda arrow: arrow.born)
            yield from (a for a in arrows[max(position - 1, 0) : position] if a.points)

    def background(self, index: int) -> str:
        return next((color for born, color in self.backgrounds[::-1] if born <= index), "white")

    def as_data(self, steps: range) -> dict[str, object] | None:
        """For the web page, with steps counted from the start of `steps`."""
        if not self:
            return None
        arrows = [arrow for each in self.turtles.values() for arrow in each if arrow.points]
        start = steps.start
        shapes = [
            [s.born - start, s.gone - start, s.points, s.stroke, s.fill, s.width, s.text, s.align]
            for s in (*self.shapes, *arrows)
            if s.born < min(s.gone, steps.stop) and s.gone > start
        ]
        backgrounds = [(born - start, color) for born, color in self.backgrounds]
        return {"shapes": shapes, "backgrounds": backgrounds, "bounds": self.bounds}


@per_recording
def drawing_of(recording: Recording) -> Drawing:
    drawing = Drawing()
    for note in recording.notes("turtle"):
        try:
            _add(drawing, min(note.step + 1, len(recording) - 1), note.data)
        except (KeyError, TypeError, ValueError, ArithmeticError):
            continue  # The file is damaged, or the program drew at infinity.
    points = [(0.0, 0.0), *(point for shape in drawing.shapes for point in _extent(shape))]
    xs, ys = zip(*points, strict=True)
    margin = _MARGIN + max((shape.width for shape in drawing.shapes), default=0) / 2
    drawing.bounds = (min(xs) - margin, min(ys) - margin, max(xs) + margin, max(ys) + margin)
    return drawing


def _add(drawing: Drawing, born: int, note: Mapping[str, Any]) -> None:
    action = note["do"]
    if action == "background":
        drawing.backgrounds.append((born, _color(note["color"])))
        return
    turtle, at, shapes = int(note["turtle"]), _point(note["at"]), drawing.shapes
    if action == "line":
        start = _point(note["from"])
        # A dot is a line of no length, which would not be drawn at all.
        ends = [start, at if at != start else (at[0] + 0.01, at[1])]
        shapes.append(
            DrawnShape(born, ends, _color(note["color"]), "", _size(note["width"]), turtle=turtle)
        )
    elif action == "text":
        # Tk measures a font in points, or in pixels if the size is negative.
        size, color = (
            _size(abs(note["size"]) * (4 / 3 if note["size"] > 0 else 1)),
            _color(note["color"]),
        )
        shapes.append(
            DrawnShape(
                born=born,
                points=[at],
                stroke="",
                fill=color,
                width=size,
                text=str(note["text"]),
                align=str(note["align"]),
                turtle=turtle,
            )
        )
    elif action == "fill":
        points = [_point(point) for point in note["points"]]
        # Under its own outline, which was drawn first.
        below, corners = len(shapes), set(points)
        while (
            below > max(0, len(shapes) - len(points)) and set(shapes[below - 1].points) <= corners
        ):
            below -= 1
        shapes.insert(below, DrawnShape(born, points, "", _color(note["color"]), turtle=turtle))
    elif action == "clear":
        for shape in reversed(shapes):
            if shape.turtle == turtle and shape.gone < born:
                break  # Everything older went with an earlier clearing.
            if shape.turtle == turtle:
                shape.gone = born
    arrows = drawing.turtles.setdefault(turtle, [])
    if arrows:
        arrows[-1].gone = born
    outline = _arrow(at, float(note["heading"])) if note["shown"] else []
    arrows.append(DrawnShape(born, outline, "white", "black", 0.5, turtle=turtle))


def _arrow(tip: Point, heading: float) -> list[Point]:
    cos, sin = math.cos(math.radians(heading)), math.sin(math.radians(heading))
    return [
        (round(tip[0] + x * cos - y * sin, 2), round(tip[1] - x * sin - y * cos, 2))
        for x, y in _ARROW
    ]


def _extent(shape: DrawnShape) -> list[Point]:
    if not shape.text:
        return shape.points
    (x, y), width = shape.points[0], len(shape.text) * shape.width * 0.6
    left = x - width * {"center": 0.5, "right": 1}.get(shape.align, 0)
    return [(left, y - shape.width), (left + width, y)]


def _point(pair: Any) -> Point:
    x, y = map(float, pair)
    if not (abs(x) < _FURTHEST and abs(y) < _FURTHEST):
        raise ValueError(pair)
    return round(x, 2), round(-y, 2)


def _size(number: Any) -> float:
    return min(500.0, max(1.0, float(number)))


def _color(name: Any) -> str:
    """Tk's `light blue`, `gray40` and `red3`, as a browser and Qt know them."""
    word = str(name).lower().replace(" ", "")
    if grey := re.fullmatch(r"gr[ae]y(\d\d?|100)", word):
        return "#" + f"{round(int(grey[1]) * 2.55):02x}" * 3
    return word if word.startswith("#") else word.rstrip("1234")
