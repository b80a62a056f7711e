"""A folder of results, as a table of students and a list of what was missed."""

from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

from scrubjay.lessons.lesson import LessonError
from scrubjay.lessons.marking import line_number, usual_spelling
from scrubjay.lessons.opponent.misconceptions import MISCONCEPTIONS, Misconception
from scrubjay.lessons.results import RESULT_SUFFIX, Response, Result, read_result


@dataclass
class QuestionTally:
    key: str
    question: str
    truth: str = ""
    answered: int = 0
    missed: int = 0
    marked: bool = True
    wrong_answers: Counter[str] = field(default_factory=Counter)
    misconceptions: dict[str, Misconception] = field(default_factory=dict)
    """For the wrong answers that one would give."""


@dataclass
class ClassTable:
    """One lesson's results."""

    lesson: str
    results: list[Result]
    questions: list[QuestionTally]

    def responses(self, result: Result) -> list[Response | None]:
        """One for each question: None where it was not reached."""
        done = {response.key: response for response in result.responses if response.done}
        return [done.get(question.key) for question in self.questions]

    @property
    def marked(self) -> int:
        """How many of the questions have a right answer."""
        return sum(question.marked for question in self.questions)

    def rows(self) -> list[list[str]]:
        """For a spreadsheet: 1 or 0 for each question, and then the answers themselves."""
        numbers = range(1, len(self.questions) + 1)
        rows = [
            ["Lesson", "Student", "Saved", "Right", "Answered", "Questions", "Hints"]
            + [f"Q{number}" for number in numbers]
            + [f"Q{n} answer: {q.question}" for n, q in zip(numbers, self.questions, strict=True)]
            + ["Misconceptions"]
        ]
        for result in self.results:
            responses = self.responses(result)
            done = [response for response in responses if response and response.marked]
            counts = [sum(r.right for r in done), len(done), self.marked]
            named = [(n, misconception_of(r)) for n, r in zip(numbers, responses, strict=True)]
            rows.append(
                [self.lesson, result.student, result.saved]
                + [str(n) for n in [*counts, sum(r.hints for r in result.responses)]]
                + [str(int(r.right)) if r and r.marked else "" for r in responses]
                + [r.code or answer_text(r) if r else "" for r in responses]
                + ["; ".join(f"Q{n}: {each.belief}" for n, each in named if each).replace("`", "")]
            )
        return rows


def mark_symbol(response: Response | None) -> str:
    if response is None or not (response.marked or response.answer):
        return "·"
    return "✎" if not response.marked else "✓" if response.right else "✗"


def misconception_of(response: Response | None) -> Misconception | None:
    return MISCONCEPTIONS.get(response.misconception) if response else None


def answer_text(response: Response) -> str:
    if not response.answer:
        return "(gave up)"
    if not response.marked:
        return response.answer[0]
    spelt = (line_number(text) or usual_spelling(text) for text in response.answer)
    return "; ".join(spelt).replace("`", "")


def read_class(folder: Path) -> tuple[list[ClassTable], list[str]]:
    """A table for each lesson in or under `folder`, and a note on each file that was left out."""
    if not folder.is_dir():
        raise LessonError(f"{folder} is not a folder. Choose the one that holds the result files.")
    latest: dict[tuple[str, str, str], Result] = {}
    notes: list[str] = []
    for path in sorted(folder.rglob("*")):
        if RESULT_SUFFIX not in path.name.lower() or path.name[0] == "." or not path.is_file():
            continue
        try:
            result = read_result(path)
        except LessonError as error:
            notes.append(str(error))
            continue
        result.student = " ".join(result.student.split()) or path.stem
        key = (result.lesson, result.student.casefold(), result.attempt)
        if key in latest:
            notes.append(f"{result.student} handed in one attempt twice. The later one is used.")
        if key not in latest or _progress(result) > _progress(latest[key]):
            latest[key] = result
    if not latest:
        advice = f"There are no results in {folder}. Students save them as {RESULT_SUFFIX} files."
        raise LessonError("\n".join([advice, *notes]))
    results = [latest[key] for key in sorted(latest)]
    titles = Counter(result.lesson for result in results).most_common()
    return [_table(title, [r for r in results if r.lesson == title]) for title, _ in titles], notes


def _progress(result: Result) -> tuple[int, str]:
    return sum(response.done for response in result.responses), result.saved


def _table(lesson: str, results: list[Result]) -> ClassTable:
    tallies: dict[str, QuestionTally] = {}
    for result in results:
        for response in result.responses:
            question = " ".join(response.question.replace("`", "").split())
            tally = tallies.setdefault(response.key, QuestionTally(response.key, question))
            tally.marked = response.marked
            if response.done:
                tally.truth = "; ".join(response.truth).replace("`", "")
                tally.answered += 1
                if response.marked and not response.right:
                    tally.missed += 1
                    tally.wrong_answers[answer_text(response)] += 1
                if misconception := misconception_of(response):
                    tally.misconceptions[answer_text(response)] = misconception
    return ClassTable(lesson, results, list(tallies.values()))
