"""Turns a prediction into a choice among the beginners' answers, or into one of them to judge."""

import random
from collections.abc import Sequence
from dataclasses import replace

from scrubjay.lessons.marking import mark
from scrubjay.lessons.opponent.beginners import Belief
from scrubjay.lessons.opponent.misconceptions import MISCONCEPTIONS
from scrubjay.lessons.tasks import Task

_MOST_WRONG_OPTIONS = 3


def pose(task: Task, beliefs: Sequence[Belief]) -> Task:
    """As its part's `ask` says. Where no misconception gives it a rival, the answer is typed."""
    if task.part.ask == "choose":
        return _with_options(task, beliefs)
    return _judging(task, beliefs[0]) if task.part.ask == "judge" and beliefs else task


def _with_options(task: Task, beliefs: Sequence[Belief]) -> Task:
    answers = (belief.guess.answer for belief in beliefs if belief.differs)
    wrong = list(dict.fromkeys(answer[0] for answer in answers if not mark(task, answer).right))
    if not wrong:
        return task
    options = [task.truth[0], *wrong[:_MOST_WRONG_OPTIONS]]
    random.Random(f"{task.step} {options}").shuffle(options)
    return replace(task, options=tuple(options))


def _judging(task: Task, belief: Belief) -> Task:
    misconception = MISCONCEPTIONS[belief.guess.misconception]
    right = mark(task, belief.guess.answer).right
    question = (
        f"{task.question}\n\nThe model is playing a beginner. It thinks that "
        f"{misconception.belief}, and answers {_quoted(task, belief.guess.answer[0])}. "
        "Is that answer right?"
    )
    if right:
        verdict = "The answer is right, though the belief is wrong: here it makes no difference."
    else:
        verdict = f"The answer is {_quoted(task, task.truth[0])}."
    explanation = f"{verdict} {misconception.correction}\n\n{task.part.explanation}".strip()
    return replace(
        task,
        part=replace(task.part, kind="choice", explanation=explanation),
        question=question,
        options=("Yes", "No"),
        truth=("Yes" if right else "No",),
        file="",
        misconceptions={} if right else {"Yes": misconception.id},
    )


def _quoted(task: Task, answer: str) -> str:
    if task.part.kind == "next-line":
        return f"line {answer}"
    return ", then ".join(f"`{line}`" for line in answer.split("\n"))
