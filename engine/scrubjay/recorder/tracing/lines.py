"""What is worked out once for a line: how to record what it has changed, as cheaply as can be."""

from __future__ import annotations

from ..analysis.findings import apply_one
from ..analysis.line_effects import LineEffects
from ..analysis.stores import SPIN
from ..heap.classes import MISSING
from ..heap.edits import field
from ..heap.records import Record
from ..heap.scalars import INT_BOUND, LONGEST_TEXT, NEGATIVE_BOUND
from ..transport.journal import OFFSET_MASK
from .variables import UNBOUND

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from types import FrameType

    from ..analysis.probes import Probe
    from .codes import Code
    from .frames import Frame

    Finish = Callable[[Frame, FrameType], None]

_FIRST_RUNS = 4


class Line:
    """Its flags are spelled out for the sake of the hot path."""

    __slots__ = (
        "_is_function",
        "_trusted",
        "binds_elsewhere",
        "calls_unknown_code",
        "changes_early",
        "checks_first",
        "checks_variables",
        "effects",
        "field_of",
        "finish",
        "first_runs",
        "globals",
        "locals",
        "may_not_return",
        "names",
        "needs_preparing",
        "only_binds",
        "other_reads",
        "probes",
        "reads",
        "shared",
        "site",
        "spins",
        "trials",
    )
    finish: Finish | None
    """Records what it has changed, once it has run. None if it changes nothing."""
    first_runs: int
    """For how many more runs it gets a closer look."""
    trials: tuple[Probe, ...]
    needs_preparing: bool
    only_binds: bool
    """`finish` may as well be called when half of it has run."""
    changes_early: bool
    """Something may have changed by the time that it calls a function."""

    def __init__(
        self,
        site: bytes,
        effects: LineEffects,
        stores: list[tuple[str, str]],
        code: Code | None,
        trusted: list[Line],
    ) -> None:
        def bound(*kinds: str) -> tuple[str, ...]:
            return tuple({name: None for kind, name in stores if kind in kinds}) if stores else ()

        self.site, self.effects, self._trusted = site, effects, trusted
        self.probes = effects.probes
        in_frame = bound("FAST", "DEREF")
        self.locals = code.places(in_frame) if code and in_frame else ()
        """The frame's variables that it binds, each as its key and its position."""
        positions = code.positions if code else {}
        self.reads = tuple(positions[name] for name in effects.names if name in positions)
        """The positions of the frame's variables that it reads."""
        self.other_reads = tuple(name for name in effects.names if name not in positions)
        self.names, self.globals = bound("NAME"), bound("GLOBAL")
        self.shared = bound("DEREF")
        """Closure variables that it binds, which other frames and functions see too."""
        is_shared = code is not None and any(place in code.shared for place in self.locals)
        self.binds_elsewhere = bool(self.names or self.globals or self.shared or is_shared)
        self._is_function = code is not None and code.is_function
        self.field_of = 0
        """If it only sets a field of a variable: that variable's position."""
        if code and effects.only_field and not stores:
            self.field_of = code.positions.get(effects.only_field[0], 0)
            if any(position == self.field_of for _, position in code.shared):
                self.field_of = 0
        self.may_not_return = effects.may_not_return
        self.checks_first = False
        """What it is about to change is checked before it runs."""
        self.checks_variables = False
        """So are the variables that it reads, if their objects are volatile (see `Shape`)."""
        self.calls_unknown_code = False
        """Its probes have failed to say what it changes."""
        self.spins = SPIN in stores
        self.start_trials()

    def start_trials(self) -> None:
        self.first_runs = _FIRST_RUNS
        self.trials = self.effects.trials
        if self.probes is not self.effects.probes:
            self.trials = tuple(probe for probe in self.trials if probe not in self.probes)
        self._choose()

    def count_a_run(self) -> None:
        self.first_runs -= 1
        if not self.first_runs:
            if self.trials:
                self._trusted.append(self)
            self.trials = ()
            self._choose()

    def keep(self, trial: Probe) -> None:
        self.probes = (*self.probes, trial)
        self.trials = tuple(probe for probe in self.trials if probe is not trial)
        self._choose()

    def note_blind_write(self) -> None:
        self.checks_first = self.needs_preparing = bool(self.site)

    def trust_for_now(self) -> None:
        """Nothing is in doubt, so there is nothing to check first."""
        if not self.calls_unknown_code:
            self.checks_first = False
            self._choose()

    def note_unknown_call(self) -> None:
        self.calls_unknown_code = self.may_not_return = True
        self.note_blind_write()

    def note_volatile_reads(self) -> None:
        self.checks_variables = self.needs_preparing = True

    def _choose(self) -> None:
        effects, probes = self.effects, self.probes + self.trials
        in_place = bool(effects.after) and not effects.only_locals_after
        self.changes_early = (
            in_place or not effects.changes_last or len(probes) > len(effects.probes)
        )
        self.needs_preparing = bool(
            self.first_runs
            or self.may_not_return
            or self.checks_first
            or self.checks_variables
            or self.spins
            or effects.special
            or (effects.moves_its_target and probes)
        )
        self.finish, self.only_binds = finish_any_line, False
        if self.trials or (effects.moves_its_target and probes) or self.spins or effects.special:
            return
        if not (probes or self.binds_elsewhere or effects.after or self.locals):
            self.finish = None
        elif not self._is_function:
            if not (probes or self.locals or self.globals or self.shared):
                self.finish = _names_binder(self)
        elif self.binds_elsewhere:
            return
        elif not probes and not in_place:
            self.finish = _binder(self) if len(self.locals) == 1 else _many_binder(self)
            self.only_binds = True
        elif len(probes) == 1 and not effects.after:
            self.finish = _field_setter(self) if self.field_of else _single_probe(self, probes[0])


def finish_any_line(followed: Frame, frame: FrameType) -> None:
    followed.settle(True)


# The rest are `Frame.settle` for the commonest kinds of line, with all that cannot apply left out.


def _binder(line: Line) -> Finish:
    ((key, position),) = line.locals
    after = line.effects.after

    def finish(followed: Frame, frame: FrameType) -> None:
        cells = followed.cells
        try:
            value = (followed.view or frame.f_locals)[key]
        except UNBOUND:
            value = MISSING
        if value is cells[position]:
            return
        cls, cell = type(value), value
        if not (
            (cls is int and NEGATIVE_BOUND < value < INT_BOUND)
            or value is None
            or cls is bool
            or (cls is str and len(value) <= LONGEST_TEXT)
        ):
            heap = followed.heap
            value = heap.young.get(id(cell))
            if value is None or value.explored != heap.wave or after:
                if followed.bind(position, cell) and after:
                    followed.ask(after, followed.variables())
                return
            if value is cells[position]:
                return
            cell = value.ref
        cells[position] = value
        journal = followed.journal
        journal.changes.append((followed.number, journal.steps & OFFSET_MASK, position, cell))

    return finish


def _many_binder(line: Line) -> Finish:
    names, after = line.locals, line.effects.after

    def finish(followed: Frame, frame: FrameType) -> None:
        variables = followed.view or frame.f_locals
        if followed.check(names, variables) and after:
            followed.ask(after, variables)

    return finish


def _names_binder(line: Line) -> Finish:
    names, after = line.names, line.effects.after

    def finish(followed: Frame, frame: FrameType) -> None:
        namespace = followed.namespace
        assert namespace is not None
        namespace.check(names)
        if after and (len(names) != 1 or len(after) != 1 or namespace.link(names[0])):
            followed.ask(after, followed.variables())

    return finish


def _field_setter(line: Line) -> Finish:
    position, (_, name) = line.field_of, line.effects.only_field or ("", "")
    otherwise = _single_probe(line, line.probes[0])

    def finish(followed: Frame, frame: FrameType) -> None:
        record = followed.cells[position]
        if issubclass(type(record), Record) and record.shape.field_positions is not None:
            value = record.held
            is_in_doubt = record.is_shared and record.checked != followed.heap.epoch
            if value is not None and not record.stale and not is_in_doubt:
                field(followed.heap, record, value, name)
                return
        otherwise(followed, frame)

    return finish


def _single_probe(line: Line, probe: Probe) -> Finish:
    names, reads_items = line.locals, line.effects.reads_items

    def finish(followed: Frame, frame: FrameType) -> None:
        variables = followed.view or frame.f_locals
        if names:
            followed.check(names, variables)
        finding = probe(variables, frame)
        if type(finding) is tuple:
            heap = followed.heap
            apply_one(heap, finding, 1)
            if reads_items and heap.has_loops:
                heap.request_rescan()
        elif finding is not None:
            followed.note_unplaced(finding)

    return finish


IDLE = Line(b"", LineEffects(), [], None, [])
IDLE.first_runs = 0
