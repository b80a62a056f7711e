"""What a teacher takes away: the class's table, and a page of feedback for each student."""

import html
import re
from collections.abc import Sequence
from pathlib import Path, PurePosixPath

from scrubjay.assistant.assessment.assessor import Assessment
from scrubjay.errors import ScrubjayError
from scrubjay.files import write_whole

COLUMNS = ("File", "Right", "Mistake", "Counterexample", "Problem", "Hint", "Fix", "Note")
_PAGE = """<!doctype html>
<html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">
<title>Feedback on {name}</title>
<style>
:root {{ color-scheme: light dark }}
body {{ font: 16px/1.5 system-ui, sans-serif; max-width: 46em; margin: 2em auto; padding: 0 1em }}
h1 {{ font-size: 1.4em; overflow-wrap: anywhere }} h2 {{ font-size: 1.1em; margin-top: 1.6em }}
code, pre {{ font: 14px/1.5 Consolas, monospace; background: #8882; border-radius: 4px }}
code {{ padding: 1px 4px }} pre {{ padding: 1em; overflow-x: auto }}
.number {{ opacity: .55; user-select: none }} mark {{ background: #fb05; color: inherit }}
</style>
<h1>Feedback on {name}</h1>
{body}
</html>
"""


def table_rows(assessments: Sequence[Assessment]) -> list[Sequence[str]]:
    rows = [
        (
            one.submission.name,
            "yes" if one.right else "no",
            one.mistake or "",
            one.counterexample.call if one.counterexample else "",
            one.problem,
            one.hint or "",
            one.diff or "",
            one.note,
        )
        for one in assessments
    ]
    return [COLUMNS, *rows]


def _prose(text: str) -> str:
    return re.sub(r"`([^`]*)`", r"<code>\1</code>", html.escape(text))


def feedback_page(assessment: Assessment, with_fix: bool) -> str:
    """It stands alone, and tells nothing of the solution or of anyone else's work."""
    if assessment.right:
        body = ["<p>Your code gave the right result on every input that was tried.</p>"]
    else:
        body = [f"<h2>{html.escape(assessment.mistake or '')}</h2>"]
        body.append(f"<p>{_prose(assessment.hint or '')}</p>")
    if assessment.submission.text.strip():
        lines = []
        for number, line in enumerate(assessment.submission.text.rstrip().split("\n"), 1):
            shown = html.escape(line)
            shown = f"<mark>{shown}</mark>" if number == assessment.line else shown
            lines.append(f'<span class="number">{number:3}  </span>{shown}')
        body += ["<h2>Your code</h2>", "<pre>{}</pre>".format("\n".join(lines))]
    if with_fix and assessment.diff:
        body += ["<h2>A small fix</h2>", f"<pre>{html.escape(assessment.diff)}</pre>"]
    return _PAGE.format(name=html.escape(assessment.submission.name), body="\n".join(body))


def feedback_name(assessment: Assessment) -> PurePosixPath:
    return PurePosixPath(f"{assessment.submission.name}.html")


def write_feedback(path: Path, assessment: Assessment, with_fix: bool) -> None:
    write_whole(path, feedback_page(assessment, with_fix).encode("utf-8", "replace"))


def write_feedback_folder(folder: Path, assessments: Sequence[Assessment], with_fix: bool) -> None:
    """Laid out as the submissions are, so that it can be handed back in the same way."""
    for assessment in assessments:
        path = folder / feedback_name(assessment)
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise ScrubjayError(
                f"Cannot make the folder {path.parent}: {error.strerror}."
            ) from None
        write_feedback(path, assessment, with_fix)
