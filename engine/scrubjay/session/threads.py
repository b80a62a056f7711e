"""Which threads and tasks are alive at a step, and where each is waiting."""

import numpy as np

from scrubjay.navigation.scanning import BACKWARD, blocks, nearest, per_recording
from scrubjay.recording.recording import Recording
from scrubjay.recording.state import Frame, State


@per_recording
def _lifetimes(recording: Recording) -> dict[int, range]:
    """From each thread's first step to its last."""
    if len(recording.threads) == 1:
        return {0: range(len(recording))}
    lives: dict[int, range] = {}
    for low, high in blocks(0, len(recording)):
        column = recording.columns(low, high).thread
        threads, firsts = np.unique(column, return_index=True)
        stops = high - np.unique(column[::-1], return_index=True)[1]
        for thread, first, stop in zip(
            threads.tolist(), firsts.tolist(), stops.tolist(), strict=True
        ):
            lives[thread] = range(lives[thread].start if thread in lives else low + first, stop)
    return lives


def live_threads(state: State) -> list[int]:
    lives = _lifetimes(state.recording)
    return sorted(thread for thread, steps in lives.items() if state.step.index in steps)


def latest_step(state: State, thread: int) -> int | None:
    """That thread's last step so far."""
    if thread == state.step.thread:
        return state.step.index
    return nearest(state.recording, lambda c: c.thread == thread, state.step.index, BACKWARD)


def stack_of(state: State, thread: int) -> list[Frame]:
    """Any thread's frames as they are at this state's step, innermost first."""
    recording, step = state.recording, latest_step(state, thread)
    frames: list[Frame] = []
    if step is not None and step != state.step.index:
        latest = recording.step(step)
        if latest.event == "return" and latest.detail != "yield":
            step = recording.state(step).frame.caller_step
    while step is not None:
        frames.append(Frame(recording, recording.step(step), state.step.index))
        step = frames[-1].caller_step
    return frames
