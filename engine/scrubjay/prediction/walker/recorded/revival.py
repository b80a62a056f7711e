"""Finding the frame of a generator that a recorded variable holds."""

import ast
from itertools import islice

from scrubjay.prediction.walker.frames import Finished
from scrubjay.prediction.walker.language.expressions import evaluate
from scrubjay.prediction.walker.objects import Object, Unknown
from scrubjay.prediction.walker.recorded.past import Past
from scrubjay.prediction.walker.recorded.replay import Replay
from scrubjay.prediction.walker.values.iteration import Generator
from scrubjay.prediction.walker.world import World
from scrubjay.recording.steps import Step
from scrubjay.recording.values import Ref
from scrubjay.source.statements import path_to


class Reviver:
    """Gives a generator that the walker can advance, or else the value that it was given."""

    def __init__(self, world: World, past: Past) -> None:
        self._world = world
        self._past = past
        self._revived: dict[Ref, Object] = {}

    def __call__(self, unknown: Unknown) -> Object:
        ref = unknown.value
        if not isinstance(ref, Ref):
            return unknown
        if ref not in self._revived:
            self._revived[ref] = unknown
            is_generator = self._world.heap.state.object(ref).type_name == "generator"
            if is_generator and not self._has_twin(ref):
                shown = self._past.step(self._past.first_seen(ref.number))
                generator = self._made_again(shown)
                if isinstance(generator, Generator) and self._place(generator, shown):
                    self._revived[ref] = generator
        return self._revived[ref]

    def _has_twin(self, ref: Ref) -> bool:
        """With two generators of one function about, a frame could be either's."""
        state = self._world.heap.state
        values = (value for frame in state.stack for value in frame.variables.values())
        others = {value for value in values if isinstance(value, Ref) and value != ref}
        return any(state.object(other).label == state.object(ref).label for other in others)

    def _made_again(self, shown: Step) -> Object:
        """Walk the assignment whose result `shown` is the first step to show."""
        heap = self._world.heap
        made = next(self._past.backward(shown.frame, max(shown.index - 1, 0)), None)
        if made is None or made.event != "line":
            return None
        with heap.visiting(self._past.state(made.index)):
            frame = self._world.frame_for(heap.state.frame)
            match path_to(getattr(frame.routine.node, "body", ()), self._past.line(made))[-1:]:
                case [ast.Assign(targets=[ast.Name()], value=expression)]:
                    replay = Replay(frame, self._past, made.frame, made.index, shown.index)
                    return replay.to_its_end(evaluate(frame, expression))
        return None

    def _place(self, generator: Generator, shown: Step) -> bool:
        """Its frame is the only one of its function to have started since, if any has."""
        routine, now = generator.frame.routine, self._world.heap.state.step.index
        starts = [
            (site.event, site.detail, site.code.name, site.code.first_line)
            == ("call", "", routine.name, routine.first_line)
            for site in self._past.index.recording.sites
        ]
        started = list(islice(self._past.latest_where(starts, shown.index), 2))
        if len(started) == 1 and started[0].index <= now:
            latest = generator.frame.recorded = next(self._past.backward(started[0].frame, now))
            if latest.event == "return" and latest.detail != "yield":
                generator.finished = Finished(None)
        return len(started) < 2
