import pytest

from scrubjay.prediction.operations import Operation
from scrubjay_models.training.harvest import harvest


def test_harvest_keeps_operands_as_they_were(tmp_path):
    script = tmp_path / "program.py"
    script.write_text("xs = 'a b'.split()\nxs.append(len(xs) + 1)\nxs[1:]\n1 / 0\nabs(-1)\n")
    assert harvest([], [script]) == [
        Operation("method", "split", ("a b",)),
        Operation("call", "len", (["a", "b"],)),
        Operation("binary", "+", (2, 1)),
        Operation("method", "append", (["a", "b"], 3)),
        Operation("subscript", "get", (["a", "b", 3], slice(1, None))),
        Operation("binary", "/", (1, 0)),
    ]


@pytest.mark.parametrize("loop", ["n = 0\nwhile True:\n    n = n + 1", "while True:\n    pass"])
def test_harvest_ends_a_runaway_program(tmp_path, loop):
    script = tmp_path / "program.py"
    script.write_text(f"len('a')\n{loop}\n")
    assert 1 <= len(harvest([], [script])) < 200


@pytest.mark.parametrize("source", ["1 + 1\nimport os\n", "1 + 1\ninput()\n", "1 +\n"])
def test_harvest_skips_programs_that_it_should_not_or_cannot_run(tmp_path, source):
    script = tmp_path / "program.py"
    script.write_text(source)
    assert harvest([], [script]) == []
