from collections import namedtuple

Point = namedtuple("Point", "x y")
point = Point(3, 3)
match point:
    case Point(0, _):
        kind = "axis"
    case Point(x=x) if x > 2:
        kind = "far"
match [1, 2, 3]:
    case [one]:
        pass
    case [one, *more]:
        kind = more
