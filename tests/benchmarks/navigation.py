"""How long navigation takes on a long run: `python -m tests.benchmarks.navigation [STEPS]`.

Each question is put to a freshly opened recording, and timed in CPU seconds.
"""

import argparse
import tempfile
import time
from itertools import islice
from pathlib import Path

from scrubjay.navigation.breakpoints import ConditionBreakpoint, LineBreakpoint, next_hit
from scrubjay.navigation.comparing.differences import first_difference, matching_step
from scrubjay.navigation.flow.calls import CallTree
from scrubjay.navigation.flow.lines import line_runs, never_ran
from scrubjay.navigation.flow.loops import loop_at
from scrubjay.navigation.moves import step_out, step_over
from scrubjay.navigation.search import search
from scrubjay.navigation.variables.history import history
from scrubjay.navigation.variables.origins import line_inputs, trail
from scrubjay.navigation.variables.places import find_place
from scrubjay.recording.capture.run import record
from scrubjay.recording.recording import Recording
from scrubjay.recording.settings import Limits, RunSettings

PROGRAM = """\
def work(laps):
    total, rare = 0, []
    for lap in range(laps):
        total += lap % 7
        if lap % 100_000 == 0:
            rare.append(total)
    return total + len(rare)
result = work({laps})
print(result)
"""


def questions(twin):
    def middle(run):
        return len(run) // 2

    def changes(run, name):
        return history(run, find_place(run.state(middle(run)), name))

    def run_to(run, breakpoint):
        return next_hit(run, [breakpoint], 0, 1)

    return {
        "step over a line": lambda r: step_over(r, middle(r), 1),
        "step back out": lambda r: step_out(r, middle(r), -1),
        "step over the whole run": lambda r: step_over(r, 2, 1),
        "run to the last line": lambda r: run_to(r, LineBreakpoint(r.main_file, 9)),
        "every run of a line": lambda r: line_runs(r, r.main_file, 4),
        "lines that never ran": lambda r: never_ran(r, r.main_file),
        "the loop's iterations": lambda r: loop_at(r, middle(r)),
        "the calls around a step": lambda r: CallTree(r).path(middle(r)),
        "the same place in another run": lambda r: matching_step(r, twin, len(r) - 3),
        "history of a list that seldom changes": lambda r: list(changes(r, "rare")),
        "first 1,000 changes of a counter": lambda r: list(islice(changes(r, "total"), 1000)),
        "20 origins behind the result": lambda r: trail(line_inputs(r, len(r) - 2), 20),
        "a condition that never holds": lambda r: run_to(r, ConditionBreakpoint("len(rare) < 0")),
        "search for a function": lambda r: list(search(r, "work()")),
        "diff with an equal run": lambda r: first_difference(r, twin),
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("steps", type=int, nargs="?", default=10_000_000)
    steps = parser.parse_args().steps
    with tempfile.TemporaryDirectory() as folder:
        script = Path(folder, "long.py")
        script.write_text(PROGRAM.format(laps=steps // 3))
        settings = RunSettings(script, limits=Limits(steps=2 * steps), hash_seed=0, random_seed=0)
        path = Path(folder, "long.jay")
        with record(settings, path) as twin:
            print(f"{len(twin):,} steps")
            for name, ask in questions(twin).items():
                with Recording.open(path) as run:
                    started = time.process_time()
                    ask(run)
                    print(f"{time.process_time() - started:8.3f} s  {name}", flush=True)


if __name__ == "__main__":
    main()
