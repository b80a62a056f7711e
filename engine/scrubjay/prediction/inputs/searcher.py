"""Runs in a limited child process: really calls the function, and breeds arguments that come close.

It is a job for `processes.trials`. Arguments travel as the text of a tuple of literals.
"""

from __future__ import annotations

import ast
import marshal
import os
import random
import sys
import time
import types
from difflib import SequenceMatcher
from typing import Any, TypedDict

from ...processes.child.alarm import Alarm
from ...processes.child.runner import Runner

MOST_LINES = 3_000
"""For one call while searching. A call that is being confirmed has only the limit on time."""
LONGEST = 1_000
FAILED = 10.0
_SEQUENCES = (str, bytes, list, tuple)
_ECHOES = (str, str, str.swapcase, str.lower, lambda text: text[::-1])
"""How a text may show in a result."""


class SearchSetup(TypedDict):
    script: str
    function: str
    returns: str
    raises: str | None
    values: str
    """For each parameter, a list of likely values."""


class SearchRequest(TypedDict, total=False):
    """Either `confirm`, or the rest for a round of search."""

    confirm: str
    seed: int
    seconds: float
    start: list[str]


class SearchReply(TypedDict, total=False):
    problem: str
    """Why the function cannot be called at all."""
    confirmed: bool
    found: str
    best: list[str]
    calls: int


class TrialTooLong(BaseException):
    pass


def distance(got: Any, wanted: Any) -> float:
    """From 0 for equal values to 2 for unrelated ones."""
    if isinstance(got, bool) or isinstance(wanted, bool) or wanted is None:
        return 0.0 if got is wanted else 1.0 if type(got) is type(wanted) else 2.0
    if isinstance(got, (int, float)) and isinstance(wanted, (int, float)):
        gap = min(abs(got - wanted), 1e12)
        return float(gap / (gap + 10)) if gap == gap else 1.0
    if got == wanted:
        return 0.0
    if not isinstance(got, type(wanted)) or len(got) > LONGEST:
        return 2.0
    if isinstance(wanted, dict):
        keys = {*got, *wanted}
        apart = (distance(got[k], wanted[k]) / 2 if k in got and k in wanted else 1 for k in keys)
        return 0.001 + sum(apart) / len(keys)
    if isinstance(wanted, set):
        return len(got ^ wanted) / len(got | wanted)
    longer = max(len(got), len(wanted))
    if isinstance(wanted, (str, bytes)):
        aligned = sum(a == b for a, b in zip(got, wanted)) / longer
        return 1.001 - 0.8 * SequenceMatcher(None, got, wanted, False).ratio() - 0.2 * aligned
    gaps = sum(min(distance(a, b), 1.0) for a, b in zip(got, wanted)) + abs(len(got) - len(wanted))
    shared = SequenceMatcher(None, [*map(repr, got)], [*map(repr, wanted)], False).ratio()
    return 0.001 + 0.6 * gaps / longer + 0.4 * (1 - shared)


class Target:
    def __init__(self, function: Any, setup: SearchSetup) -> None:
        self.function = function
        self.raises = setup["raises"]
        self.wanted = None if self.raises else ast.literal_eval(setup["returns"])
        self.file = setup["script"]
        self.lines: list[int] = []
        self._distances: dict[str, float] = {}

    def _trace(self, frame: types.FrameType, event: str, argument: object) -> Any:
        if frame.f_code.co_filename != self.file:
            return None
        self.lines.append(frame.f_lineno)
        if len(self.lines) > MOST_LINES:
            raise TrialTooLong
        return self._trace

    def _distance(self, result: Any) -> float:
        if not isinstance(result, _SEQUENCES) or len(result) > LONGEST:
            return distance(result, self.wanted)
        text = repr(result)
        if text not in self._distances:
            self._distances[text] = distance(result, self.wanted)
        return self._distances[text]

    def attempt(self, arguments: tuple[Any, ...], traced: bool = True) -> tuple[float, Any]:
        """How far off the outcome is, and what was returned."""
        self.lines = []
        arguments = marshal.loads(marshal.dumps(arguments, 2))  # A quick copy, with no aliases.
        try:
            sys.settrace(self._trace if traced else None)
            try:
                result = self.function(*arguments)
            finally:
                sys.settrace(None)
        except BaseException as error:
            names = [cls.__name__ for cls in type(error).__mro__]
            wanted = self.raises in names and not isinstance(error, (TrialTooLong, MemoryError))
            return (0.0 if wanted else FAILED), None
        try:
            return (1.0 if self.raises else self._distance(result)), result
        except Exception:  # A value that cannot be compared is not the one that is wanted.
            return 2.0, None


class Breeder:
    def __init__(self, values: list[list[Any]], wanted: Any, seed: int) -> None:
        self.values = values
        self.wanted = wanted
        self.chance = random.Random(seed)
        pool = [value for each in values for value in each]
        self.atoms = [value for value in pool if isinstance(value, (int, float, str))] or [0]
        self.texts = [value for value in pool if isinstance(value, str) and value] or ["a"]
        self.pool = pool

    def pick(self, options: Any) -> Any:
        """Leans toward the first."""
        return options[int(len(options) * self.chance.random() ** 2.5)]

    def fresh(self) -> tuple[Any, ...]:
        return tuple(self.pick(each) for each in self.values)

    def child(self, arguments: tuple[Any, ...], result: Any) -> tuple[Any, ...]:
        changed = list(arguments)
        for _ in range(self.chance.choice((1, 1, 1, 2, 3))):
            place, roll = self.chance.randrange(len(changed)), self.chance.random()
            if roll < 0.12:
                changed[place] = self.pick(self.values[place])
            elif roll < 0.17:
                changed[place] = self.part_of(self.chance.choice(changed))
            elif roll < 0.45:
                changed[place] = self.mend(changed[place], result, self.wanted)
            else:
                changed[place] = self.vary(changed[place], changed)
        return tuple(changed)

    def part_of(self, value: Any) -> Any:
        if isinstance(value, (str, list, tuple, dict, set)) and value:
            return self.chance.choice([*sorted(value, key=repr), len(value)])
        return value

    def mend(self, value: Any, got: Any, wanted: Any) -> Any:
        """Make in an argument a change that the result needs, as results often echo arguments."""
        choose = self.chance.choice
        if type(got) is not type(wanted) or got == wanted:
            return self.vary(value, [])
        if isinstance(value, (list, tuple)) and value and self.chance.random() < 0.4:
            items, at = list(value), self.chance.randrange(len(value))
            items[at] = self.mend(items[at], got, wanted)
            return type(value)(items)
        if isinstance(value, str) and isinstance(got, str) and self.chance.random() < 0.4:
            echo = choose(_ECHOES)
            if echo(got) and echo(got) in value:
                return value.replace(echo(got), echo(wanted), 1)
        if type(value) in (int, float) and type(got) in (int, float):
            gap = wanted - got
            return value + choose((gap, -gap, gap // 2, gap // 10))
        if isinstance(got, dict):
            got, wanted = list(got.items()), list(wanted.items())
        if not isinstance(got, _SEQUENCES) or len(got) > LONGEST:
            return self.vary(value, [])
        keys = [[*map(repr, each)] for each in (got, wanted)]
        edits = SequenceMatcher(None, keys[0], keys[1], False).get_opcodes()
        _, start, stop, low, high = choose([e for e in edits if e[0] != "equal"] or edits)
        if stop > start and high > low and not isinstance(got, str) and self.chance.random() < 0.5:
            return self.mend(value, got[start], wanted[low])
        if not isinstance(value, _SEQUENCES) or isinstance(value, str) != isinstance(got, str):
            return self.vary(value, [wanted[low:high], *wanted[low:high]])
        if isinstance(value, str) and self.chance.random() < 0.5:
            return self.vary(value, [choose(_ECHOES)(wanted[low:high])] * len(self.texts))
        shift = choose((0, 0, len(value) - len(got), self.chance.randint(-2, 2)))
        start, stop = max(start + shift, 0), max(stop + shift, 0)
        return value[:start] + type(value)(wanted[low:high]) + value[stop:]  # type: ignore[operator]

    def vary(self, value: Any, others: list[Any]) -> Any:
        chance = self.chance
        if isinstance(value, bool) or value is None:
            return chance.choice((True, False, 0, 1))
        if isinstance(value, (int, float)):
            near = (
                value + 1,
                value - 1,
                value * 2,
                value // 2,
                -value,
                value + chance.randint(-9, 9),
            )
            reach = 10 ** chance.randint(1, 4)
            far = (chance.randint(0, 30), value + chance.randint(-reach, reach))
            return chance.choice((*near, *far, value * 10 + chance.randrange(10)))
        if isinstance(value, dict):
            return self.vary_dict(value, others)
        if isinstance(value, set):
            return set(self.vary(sorted(value, key=repr), others))
        if isinstance(value, bytes):
            return self.vary(value.decode("latin-1"), others).encode("latin-1", "replace")
        start = chance.choice(
            (0, len(value), chance.randint(0, len(value)), chance.randint(0, len(value)))
        )
        stop = start + chance.choice((1, 1, 1, 2, len(value)))
        before, middle, after = value[:start], value[start:stop], value[stop:]
        piece = self.piece(value, others)
        options = [before + piece + middle + after, before + piece + after, before + after]
        options += [value + piece, before + middle + middle + after, after + middle + before]
        options += [value[:-1], value[::-1], middle]
        if isinstance(value, str):
            step = chance.choice((-1, 1, chance.randint(-9, 9)))
            shifted = "".join(chr(max(ord(each) + step, 32)) for each in middle)
            options += [before + middle.swapcase() + after, value.replace(middle, piece)]
            options += [before + shifted + after, value + self.piece(value, others) + piece]
        elif middle:
            inner = type(value)([self.vary(middle[0], others)])
            options += [before + inner + value[start + 1 :]] * 4
        return chance.choice(options)

    def piece(self, sequence: Any, others: list[Any]) -> Any:
        chance = self.chance
        if isinstance(sequence, str):
            text = chance.choice(
                self.texts + [each for each in others if isinstance(each, str) and each]
            )
            start = chance.randrange(len(text))
            return chance.choice((text, text[start], text[start:], chr(chance.randint(32, 126))))
        sources = (self.atoms, self.pool, others, sequence, [self.part_of(self.wanted)], range(10))
        return type(sequence)([chance.choice(chance.choice([each for each in sources if each]))])

    def vary_dict(self, value: dict[Any, Any], others: list[Any]) -> dict[Any, Any]:
        items, chance = list(value.items()), self.chance
        at, roll = chance.randrange(len(items) or 1), chance.random()
        if not items or roll < 0.35:
            key, item = self.piece([], others)[0], self.piece([], others)[0]
            items.insert(chance.randint(0, len(items)), (key, item))
        elif roll < 0.55:
            del items[at]
        else:
            items[at] = self.vary_pair(items[at], others)
        return dict(items)

    def vary_pair(self, pair: tuple[Any, Any], others: list[Any]) -> tuple[Any, Any]:
        key, item = pair
        pairs = ((self.vary(key, others), item), (key, self.vary(item, others)), (item, key))
        return self.chance.choice((*pairs, (key, self.piece([], others)[0])))


def search(target: Target, breeder: Breeder, request: SearchRequest) -> SearchReply:
    """Keeps the closest arguments for each path through the code, so that branches get explored."""
    deadline = time.monotonic() + request["seconds"]
    best: dict[Any, tuple[float, int, tuple[Any, ...], Any]] = {}
    waiting = [ast.literal_eval(text) for text in reversed(request["start"])]
    calls, tried = 0, set()
    while waiting or (breeder.values and time.monotonic() < deadline):
        ranked = sorted(best.values(), key=lambda entry: entry[:2])[:60]
        for _ in range(20):
            try:
                if waiting:
                    arguments = waiting.pop()
                elif breeder.chance.random() < 0.15 or not ranked:
                    arguments = breeder.fresh()
                else:
                    arguments = breeder.child(*breeder.pick(ranked)[2:])
                text = repr(arguments)
            except (TypeError, ValueError, OverflowError, IndexError):
                continue
            if len(text) > LONGEST or text in tried:
                continue
            tried.add(text)
            calls += 1
            score, result = target.attempt(arguments)
            if score == 0 and _is_literal(arguments):
                return {"found": repr(shrink(target, arguments)), "calls": calls}
            niche = (frozenset(target.lines), *map(type, arguments), breeder.chance.randrange(2))
            if score and (niche not in best or score <= best[niche][0]):
                best[niche] = (score, len(text), arguments, result)
    ranked = sorted(best.values(), key=lambda entry: entry[:2])[:30]
    return {"best": [repr(entry[2]) for entry in ranked if _is_literal(entry[2])], "calls": calls}


def _is_literal(value: Any) -> bool:
    try:
        return bool(ast.literal_eval(repr(value)) == value)
    except (ValueError, SyntaxError, TypeError, RecursionError):
        return False


def shrink(target: Target, arguments: tuple[Any, ...]) -> tuple[Any, ...]:
    """Drop what is not needed, so that the answer is easy to read."""
    deadline = time.monotonic() + 0.05
    for place, value in enumerate(arguments):
        at = len(value) if isinstance(value, _SEQUENCES) else 0
        while at and time.monotonic() < deadline:
            at -= 1
            shorter = arguments[place][:at] + arguments[place][at + 1 :]
            trial = (*arguments[:place], shorter, *arguments[place + 1 :])
            if target.attempt(trial)[0] == 0:
                arguments = trial
    return arguments


def load(script: str, alarm: Alarm) -> tuple[dict[str, Any], str]:
    """Import the script a statement at a time, so that a crash at its end does not matter."""
    module = types.ModuleType(os.path.splitext(os.path.basename(script))[0])
    module.__file__ = script
    sys.modules.setdefault(module.__name__, module)
    sys.path.insert(0, os.path.dirname(script))
    sys.argv[:], sys.dont_write_bytecode = [script], True
    with open(script, "rb") as file:
        statements = ast.parse(file.read(), script).body
    future = [s for s in statements if getattr(s, "module", "") == "__future__"]
    problem = ""
    for statement in statements:
        try:
            code = compile(ast.Module([*future, statement], []), script, "exec", dont_inherit=True)
            imports = isinstance(statement, (ast.Import, ast.ImportFrom))
            with alarm.limit(5.0 if imports else 1.0, waiting=True):
                exec(code, vars(module))
        except BaseException as error:
            alarm.stop()
            problem = problem or f"line {statement.lineno} raised {type(error).__name__}"
    return vars(module), problem


def main(runner: Runner[SearchSetup, SearchRequest, SearchReply]) -> None:
    setup = runner.setup
    runner.make_way_for(os.path.dirname(setup["script"]))
    names, problem = load(setup["script"], runner.alarm)
    request = runner.next_request()
    if not callable(names.get(setup["function"])):
        runner.finish({"problem": problem or "it is not defined once the script is imported"})
    target = Target(names[setup["function"]], setup)
    if "confirm" in request:
        score, _ = target.attempt(ast.literal_eval(request["confirm"]), traced=False)
        runner.finish({"confirmed": score == 0})
    values = ast.literal_eval(setup["values"])
    while True:
        breeder = Breeder(values, target.wanted, request["seed"])
        request = runner.carry_on(search(target, breeder, request))
