"""Bugs from packages' histories: a release, run against the tests of the next.

    python tests/benchmarks/releases.py CACHE PACKAGE VERSION VERSION [VERSION …]

This prints entries for `real_bugs.toml`: each function whose small change between two releases
makes a failing test pass, all by itself. A change of signature is a new feature, and is left out.
"""

import ast
import difflib
import itertools
import json
import re
import shutil
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path

MOST_CHANGED_LINES = 12


def release(cache, package, version):
    """The folder of a source release, which pip fetches the first time."""
    folder = cache / f"{package}-{version}"
    if not folder.exists():
        with tempfile.TemporaryDirectory() as scratch:
            fetch = ["download", "-q", "--no-deps", "--no-binary", package, "-d", scratch]
            pip = [sys.executable, "-m", "pip", *fetch, f"{package}=={version}"]
            subprocess.run(pip, check=True, capture_output=True)
            with tarfile.open(next(Path(scratch).glob("*.tar.gz"))) as archive:
                archive.extractall(Path(scratch, "unpacked"), filter="data")
            shutil.move(next(Path(scratch, "unpacked").iterdir()), folder)
    return folder


def is_test(path):
    return any(part.startswith(("test", "conftest")) for part in path.parts)


def lay_out(old, new, folder):
    """The old code with the new tests, and none of the settings that need plugins."""
    for origin, wanted in ((old, False), (new, True)):
        for path in origin.rglob("*"):
            name = path.relative_to(origin)
            if name.parts[0] == "src":
                name = Path(*name.parts[1:])
            unused = name.parts[:1] in (("docs",), ("misc",), ("examples",), ("benchmark",))
            if path.is_file() and is_test(name) == wanted and not unused:
                (folder / name).parent.mkdir(parents=True, exist_ok=True)
                shutil.copy(path, folder / name)
    (folder / "pytest.ini").write_text("[pytest]\n")


def source_of(folder, name):
    path = next(path for path in (folder / name, folder / "src" / name) if path.exists())
    return path.read_text(encoding="utf-8")


def functions(text):
    """The top-level functions and the methods, by qualified name."""
    found = {}
    for node in ast.parse(text).body:
        members = node.body if isinstance(node, ast.ClassDef) else [node]
        for member in (m for m in members if isinstance(m, ast.FunctionDef)):
            found[member.name if member is node else f"{node.name}.{member.name}"] = member
    return found


def code_of(function):
    return [
        line
        for s in function.body[bool(ast.get_docstring(function)) :]
        for line in ast.unparse(s).split("\n")
    ]


def with_function(text, other, name):
    ours, theirs = functions(text)[name], functions(other)[name]
    lines = text.split("\n")
    lines[ours.lineno - 1 : ours.end_lineno] = other.split("\n")[
        theirs.lineno - 1 : theirs.end_lineno
    ]
    return "\n".join(lines)


def results(folder, tests=()):
    """The names of the tests that passed, and of those that failed."""
    options = ["-q", "-rpf", "--tb=no", "--assert=plain", "--continue-on-collection-errors"]
    command = [sys.executable, "-B", "-m", "pytest", "-p", "no:cacheprovider", *options, *tests]
    said = subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=120).stdout
    pattern = r"^{} (\S+::\w+(?:\[.*?\])?)(?: - .*)?$"
    return [set(re.findall(pattern.format(word), said, re.M)) for word in ("PASSED", "FAILED")]


def find_bugs(old, new, folder):
    lay_out(old, new, folder)
    failing = results(folder)[1]
    names = sorted({test.partition("[")[0] for test in failing})
    for path in sorted(folder.rglob("*.py")) if failing else ():
        name = path.relative_to(folder)
        if is_test(name) or not any((new / base / name).exists() for base in ("", "src")):
            continue
        text, other = source_of(old, name), source_of(new, name)
        ours, theirs = functions(text), functions(other)
        for function in (function for function in ours if function in theirs):
            pair = ours[function], theirs[function]
            changed = sum(line[0] in "+-" for line in difflib.ndiff(*map(code_of, pair)))
            if 0 < changed <= MOST_CHANGED_LINES and len({ast.dump(f.args) for f in pair}) == 1:
                path.write_text(with_function(text, other, function), encoding="utf-8")
                passed, failed = results(folder, names)
                path.write_text(text, encoding="utf-8")
                cured = {test.partition("[")[0] for test in passed & failing}
                if cured := sorted(cured - {test.partition("[")[0] for test in failed}):
                    yield {"file": name.as_posix(), "function": function, "tests": cured[:3]}


def main(cache, package, *versions):
    for pair in itertools.pairwise(versions):
        with tempfile.TemporaryDirectory() as folder:
            for bug in find_bugs(*(release(Path(cache), package, v) for v in pair), Path(folder)):
                entry = {"package": package, "releases": pair, **bug}
                lines = (f"{key} = {json.dumps(value)}\n" for key, value in entry.items())
                print(f"[[bugs]]\n{''.join(lines)}", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
