"""A small class's submissions, as a course's web site might hand them over."""

SOLUTION = """def highest(marks):
    best = marks[0]
    for mark in marks:
        if mark > best:
            best = mark
    return best


def spread(marks):
    return highest(marks) - min(marks)
"""
_THEIRS = """def highest(xs):
    top = xs[0]  # Zoë’s start
    for x in xs:
        if x > top:
            top = x
    return top

def spread(xs):
    return highest(xs) - min(xs)
"""
SUBMISSIONS = {
    "Ada Lovelace_101/work.py": _THEIRS.replace("\n", "\r\n").encode("cp1252"),
    "Bo_102/=work (1).PY": _THEIRS.replace("xs[0]", "0").encode("utf-16"),
    "cy.py": _THEIRS.replace("    return top", "        return top").encode("utf-8-sig"),
    "di.py": _THEIRS.replace("x > top:", "x > top").encode(),
    "ed.py": (_THEIRS + "print(spread(input('<b>Marks?')))\n").encode(),
    "flo.py": _THEIRS.replace(
        "return highest(xs) - min(xs)", "print(highest(xs) - min(xs))"
    ).encode(),
    "gus.py": b"\x00\x01\x02",
    "guy.py": _THEIRS.replace("    return highest", "    pass\nreturn highest").encode(),
    "hal.py": b"while True:\n    pass\n",
}


def write_class(folder, checks="assert spread([3, 9, 4]) == 6\n", only=SUBMISSIONS):
    """Gives the folder of submissions, the solution and the checks."""
    others = {"__MACOSX/._cy.py": b"\x00", "late.zip": b""}
    for name, data in {**{name: SUBMISSIONS[name] for name in only}, **others}.items():
        (folder / "class" / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / "class" / name).write_bytes(data)
    (folder / "solution.py").write_text(SOLUTION)
    (folder / "checks.py").write_text(checks)
    return folder / "class", folder / "solution.py", folder / "checks.py"
