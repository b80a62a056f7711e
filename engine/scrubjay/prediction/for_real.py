"""Making an imagined change in a real run, and seeing where the two part."""

import glob
import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from scrubjay.errors import RunError
from scrubjay.monitor import Monitor
from scrubjay.navigation.comparing.differences import first_difference, matching_step
from scrubjay.navigation.moves import step_into
from scrubjay.navigation.scanning import FORWARD
from scrubjay.prediction.comparison import actual_at, judge
from scrubjay.prediction.what_if import Imagined, WhatIfChange
from scrubjay.prediction.wording import summary
from scrubjay.recording.recording import Recording
from scrubjay.recording.settings import RunSettings, VariableEdit
from scrubjay.source.source_file import without_coding_line


@dataclass(frozen=True)
class RealOutcome:
    step: int | None
    """Where to look in the new run. None if it went astray before the change."""
    text: str


def settings_for(
    recording: Recording, step: int, change: WhatIfChange, folder: Path
) -> RunSettings:
    """Edited source runs from a copy in `folder`. The user's own files stay as they are."""
    settings, here = recording.settings, recording.step(step)
    if settings.edit is not None or len(change.variables) > 1:
        raise RunError("A run can hold only one changed variable. Record the program afresh.")
    for name, literal in change.variables.items():
        if here.event != "line":
            raise RunError("A variable can be changed only before a line. Step to a line first.")
        settings = replace(settings, edit=VariableEdit(step, name, literal.strip(), here.line))
    if change.source is None:
        return settings
    if settings.script is None or recording.main_file is None:
        raise RunError(
            "Edited source can be tried only for a script. Edit the file itself instead."
        )
    sources = {file: text for file, text in recording.sources.items() if os.path.isabs(file)}
    root = os.path.commonpath([os.path.dirname(file) for file in sources])
    for file, text in (sources | {here.file: change.source}).items():
        copy = folder / os.path.relpath(file, root)
        copy.parent.mkdir(parents=True, exist_ok=True)
        copy.write_text(without_coding_line(text), encoding="utf-8")
    path = [str(settings.script.parent), *filter(None, [os.environ.get("PYTHONPATH")])]
    return replace(
        settings,
        script=folder / os.path.relpath(recording.main_file, root),
        environment={**settings.environment, "PYTHONPATH": os.pathsep.join(path)},
        include=(*settings.include, os.path.join(glob.escape(str(folder)), "*")),
    )


def where_they_part(
    old: Recording,
    step: int,
    change: WhatIfChange,
    imagined: Sequence[Imagined],
    new: Recording,
    monitor: Monitor,
) -> RealOutcome:
    difference = first_difference(old, new, monitor=monitor)
    early = (
        difference is not None and difference.old_step is not None and difference.old_step < step
    )
    if difference and early and change.source is None:
        return RealOutcome(None, f"The run differed before step {step:,}. {difference.text}")
    if difference and early:
        text = f"The edit makes a difference before step {step:,}. {difference.text}"
        return RealOutcome(difference.new_step or 0, text)
    if not len(new):
        return RealOutcome(None, f"The run has no steps. {new.ending.reason}")
    start = step if change.source is None else matching_step(old, new, step, monitor=monitor)
    return _beside_imagined(new, min(start, len(new) - 1), imagined, monitor)


def _beside_imagined(
    new: Recording, start: int, imagined: Sequence[Imagined], monitor: Monitor
) -> RealOutcome:
    index, count = start, 0
    for each in imagined:
        monitor.check()
        following = step_into(new, index, FORWARD)
        if each.prediction.state is None or actual_at(new, following, "step-into") is None:
            break
        comparison = judge(new, index, "step-into", each.prediction)
        if comparison.differences:
            text = f"The real run parts from the imagined one here: {summary(comparison)}."
            return RealOutcome(index, text)
        count += 1
        index = index if following is None else following
    return RealOutcome(start, f"The real run went just as imagined, for all {count:,} steps.")
