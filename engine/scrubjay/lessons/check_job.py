"""Runs a student's program, and then each of a lesson's checks in what it left behind.

It is a job for `processes.trials`, with one request for each check, so a hang loses only the rest.
"""

from __future__ import annotations

import ast
import builtins
import os
import random
from collections.abc import Sequence
from typing import Any, TypedDict

from ..processes.child.alarm import Stalled
from ..processes.child.runner import Runner

NEVER_FINISHED = "It never finished."


class CheckSetup(TypedDict):
    script: str
    arguments: Sequence[str]
    seed: int
    input: str
    seconds: float


class CheckRequest(TypedDict):
    expression: str | None
    """None to run the program."""
    raises: str


class CheckReply(TypedDict):
    fault: str | None
    output: str


def main(runner: Runner[CheckSetup, CheckRequest, CheckReply]) -> None:
    setup = runner.setup
    runner.give_input(setup["input"])
    request = runner.next_request()
    names = runner.new_main(setup["script"], setup["arguments"])
    runner.make_way_for(os.path.dirname(names["__file__"]))
    random.seed(setup["seed"])
    _echo_input()
    while True:
        fault = None
        try:
            with runner.alarm.limit(setup["seconds"], waiting=True):
                if request["expression"] is None:
                    _run(names)
                else:
                    fault = _check(request["expression"], request["raises"], names)
        except Stalled:
            runner.alarm.stop()
            fault = NEVER_FINISHED
        except BaseException as error:
            kinds = [kind.__name__ for kind in type(error).__mro__]
            fault = None if request["raises"] in kinds else f"It raised {kinds[0]}: {error}"
        request = runner.carry_on(CheckReply(fault=fault and fault[:300], output=runner.output()))


def _echo_input() -> None:
    """As a terminal does, so that what is printed next starts on a line of its own."""
    ask = builtins.input

    def echoing(*prompt: object) -> str:
        line = ask(*prompt)
        print(line)
        return line

    vars(builtins)["input"] = echoing


def _run(names: dict[str, Any]) -> None:
    with open(names["__file__"], "rb") as file:
        code = compile(file.read(), os.path.basename(file.name), "exec", dont_inherit=True)
    try:
        exec(code, names)
    except SystemExit as leaving:
        if leaving.code:
            raise


def _check(expression: str, raises: str, names: dict[str, Any]) -> str | None:
    def value(node: ast.expr) -> object:
        return eval(compile(ast.Expression(node), "<check>", "eval", dont_inherit=True), names)

    node = ast.parse(expression, mode="eval").body
    if raises:
        return f"It gave {value(node)!r}, and raised nothing."
    if isinstance(node, ast.Compare) and [type(each) for each in node.ops] == [ast.Eq]:
        left = value(node.left)
        return None if left == value(node.comparators[0]) else f"It gave {left!r}."
    return None if value(node) else "It is false."
