"""A sentence for a miss that teaches something: the model expected what a person would."""

import math
import re

from scrubjay.prediction.comparison import Comparison
from scrubjay.prediction.parts import PredictedPart
from scrubjay.prediction.predictions import Working

_NUMBER = r"-?\d+(?:\.\d+)?(?:e[-+]?\d+)?"
_ARITHMETIC = re.compile(rf"\(?({_NUMBER})\)? ([-+*/%]|//) ({_NUMBER})")
_ROUNDING = re.compile(r"round\((-?\d+\.\d*5)(?:, (\d+))?\)")
_SHORT_FLOAT = re.compile(r"-?\d+\.\d{1,6}")
_INEXACT = "Floats are binary fractions, so most decimals are stored slightly off."


def surprise(comparison: Comparison) -> str:
    """Empty unless the mismatch has the marks of one of Python's well-known surprises."""
    if comparison.verdict != "mismatch":
        return ""
    chain, differences = comparison.prediction.chain, comparison.differences
    sentences = (tell(each, differences, chain) for each in chain for tell in _TELLERS)
    return next(filter(None, sentences), "")


def _numbers(part: PredictedPart) -> list[tuple[float, float]]:
    """The numbers that differ, if nothing else does."""
    texts = part.predicted or "", part.actual or ""
    if part.kind == "line" or len({re.sub(_NUMBER, "0", text) for text in texts}) > 1:
        return []
    pairs = zip(*(map(float, re.findall(_NUMBER, text)) for text in texts), strict=True)
    return [(guess, truth) for guess, truth in pairs if guess != truth]


def _floats(
    working: Working, differences: tuple[PredictedPart, ...], chain: tuple[Working, ...]
) -> str:
    question, answer = working.question, working.answer
    is_sum = _ARITHMETIC.fullmatch(question) or question.startswith("sum(")
    # A half or a quarter is exact in binary. It takes another fraction to go wrong.
    fractions = [float(each) * 1024 % 1 for each in re.findall(r"\d+\.\d+", question)]
    if not (is_sum and any(fractions) and _SHORT_FLOAT.fullmatch(answer)):
        return ""
    pairs = [pair for part in differences for pair in _numbers(part)]
    if pairs and all(math.isclose(*pair, rel_tol=1e-12) for pair in pairs):
        if float(answer) in (guess for guess, _ in pairs):
            truth = next(truth for guess, truth in pairs if guess == float(answer))
            return f"{_INEXACT} {question} gives {truth!r}, not {answer}."
        return f"{_INEXACT} That shows in the last digits here."
    asked = {each.question for each in chain}
    if any(f"{answer} {sign} {answer}" in asked for sign in ("==", "!=", "<", "<=", ">", ">=")):
        return f"{_INEXACT} {question} need not be exactly {answer}: compare with math.isclose."
    if f"int({answer})" in asked and any(abs(guess - truth) == 1 for guess, truth in pairs):
        return f"{_INEXACT} {question} can fall just short of {answer}, and int() cuts it off."
    return ""


def _halves(
    working: Working, differences: tuple[PredictedPart, ...], _: tuple[Working, ...]
) -> str:
    if not (found := _ROUNDING.fullmatch(working.question)):
        return ""
    places = int(found[2] or 0)
    pairs = (pair for part in differences for pair in _numbers(part))
    is_next = any(math.isclose(abs(guess - truth), 10**-places) for guess, truth in pairs)
    if not is_next or len(found[1].partition(".")[2]) != places + 1:
        return ""
    if float(found[1]) * 1024 % 1:
        return f"{_INEXACT} {found[1]} is not quite halfway, so round() goes to the nearer side."
    return (
        "Python rounds an exact half to the even neighbour: round(2.5) is 2, and round(3.5) is 4."
    )


def _floors(
    working: Working, differences: tuple[PredictedPart, ...], _: tuple[Working, ...]
) -> str:
    found = _ARITHMETIC.fullmatch(working.question)
    if found and found[2] == "//" and found[1].startswith("-") != found[3].startswith("-"):
        pairs = (pair for part in differences for pair in _numbers(part))
        if any(guess - truth == 1 for guess, truth in pairs):
            return "// rounds down, not toward zero: -7 // 2 is -4."
    return ""


def _sets(working: Working, _: tuple[PredictedPart, ...], chain: tuple[Working, ...]) -> str:
    is_weakest = working is min(chain, key=lambda each: each.confidence)
    if is_weakest and working.question == "the order of a set":
        return "A set has no order of its own, and for text it changes from run to run."
    return ""


_TELLERS = (_floats, _halves, _floors, _sets)
