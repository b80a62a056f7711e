"""A found call as a script to record, or as a pytest case."""

import builtins

from scrubjay.prediction.inputs.finding import InputGoal

CALLER = "found_input"
"""The function of the calling script at which a recording should start."""

_LOADER = """\
import importlib.util
import sys

sys.path.insert(0, {folder!r})
spec = importlib.util.spec_from_file_location({name!r}, {path!r})
module = importlib.util.module_from_spec(spec)
try:
    spec.loader.exec_module(module)
except (Exception, SystemExit):
    pass  # Only its definitions are needed.


def {caller}():
    return module.{call}


{caller}()
"""


def calling_script(goal: InputGoal, call: str) -> str:
    script = goal.script.resolve()
    return _LOADER.format(
        folder=str(script.parent), name=script.stem, path=str(script), call=call, caller=CALLER
    )


def pytest_case(goal: InputGoal, call: str) -> str:
    """For a file beside the script."""
    function, stem = goal.function, goal.script.stem
    error = goal.raises or ""
    own = error.isidentifier() and not hasattr(builtins, error)
    names = sorted([function, error] if own else [function])
    libraries = ["pytest"] * bool(error) + [error.rpartition(".")[0]] * ("." in error)
    if stem.isidentifier():
        imports = [f"from {stem} import {', '.join(names)}"]
    else:
        libraries.append("importlib")
        imports = [f"{name} = importlib.import_module({stem!r}).{name}" for name in names]
    groups = ["\n".join(f"import {each}" for each in sorted(libraries)), "\n".join(imports)]
    head = "\n\n".join(filter(None, groups))
    if error:
        body = f"def test_{function}_raises():\n    with pytest.raises({error}):\n        {call}"
    else:
        body = (
            f"def test_{function}_returns():\n    assert {call} == {(goal.returns or '').strip()}"
        )
    return f"{head}\n\n\n{body}\n"
