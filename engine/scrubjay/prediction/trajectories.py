"""Walks through a recording's tree of states, as dialogues to fine-tune a language model on."""

import random
from collections.abc import Iterator

from scrubjay.prediction.comparison import actual_at, target_of
from scrubjay.prediction.dialogue import action_text, opening, state_text
from scrubjay.prediction.predictions import Action
from scrubjay.prediction.snapshots import recorded_snapshot
from scrubjay.recording.recording import Recording

FORMAT = 1
LONGEST = 8
"""Actions in one trajectory."""

_STEPS: dict[Action, float] = {"step-into": 0.5, "step-over": 0.5}
_JUMPS: dict[Action, float] = {
    "step-into": 0.35,
    "step-over": 0.25,
    "step-return": 0.2,
    "breakpoint": 0.15,
    "continue": 0.05,
}
_INVERSE: dict[Action, float] = {
    "inverse-step-into": 0.4,
    "inverse-step-over": 0.4,
    "inverse-step-call": 0.2,
}


def sample_trajectories(
    recording: Recording, count: int, seed: int = 0, inverse_share: float = 0.25
) -> Iterator[dict[str, object]]:
    """Half of the forward ones only step into and over. The others also jump."""
    chance = random.Random(seed)
    for _ in range(count if len(recording) > 1 else 0):
        inverse = chance.random() < inverse_share
        policy = _INVERSE if inverse else chance.choice((_STEPS, _JUMPS))
        start = chance.randrange(1, len(recording))
        if turns := list(_walk(recording, start, policy, chance)):
            roles = ("user", "assistant") * len(turns)
            texts = (text for turn in turns for text in turn)
            yield {
                "format": FORMAT,
                "direction": "inverse" if inverse else "forward",
                "messages": [{"role": r, "text": t} for r, t in zip(roles, texts, strict=True)],
            }


def _walk(
    recording: Recording, index: int, policy: dict[Action, float], chance: random.Random
) -> Iterator[tuple[str, str]]:
    sources = recording.sources
    state = recorded_snapshot(recording.state(index))
    for turn in range(LONGEST):
        step = recording.step(index)
        [action] = chance.choices(list(policy), list(policy.values()))
        lines = [s.line for s in recording.sites if s.code == step.site.code and s.event == "line"]
        line = chance.choice(lines or [step.line])
        target = target_of(recording, index, action, line)
        after = actual_at(recording, target, action)
        if after is None or target == index:
            return
        question = action_text(action, line) if turn else opening(sources, state, action, line)
        same_frame = target is not None and recording.step(target).frame == step.frame
        yield question, state_text(sources, after, state if same_frame else None)
        if target is None:
            return
        index, state = target, after
