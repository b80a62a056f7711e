"""How soon an exact account is ready, and a chat model's first word.

    python tests/benchmarks/explaining.py [--model M]

Accounts are of random steps in the million-step workloads, in processor time. The model is asked
about steps of the bundled examples: the first question has to load it too.
"""

import argparse
import random
import statistics
import tempfile
import time
from pathlib import Path

import scrubjay_resources
from scrubjay.assistant.explaining.conversation import Conversation
from scrubjay.assistant.explaining.explainer import Explainer
from scrubjay.recording.capture.run import record
from scrubjay.recording.settings import RunSettings
from scrubjay_app.model_choice import Models

WORKLOADS = Path(__file__).parents[1] / "workloads"
EXAMPLES = Path(scrubjay_resources.__file__).with_name("examples")


def time_accounts(recording, count):
    for step in random.Random(0).sample(range(len(recording)), count):
        arrivals = []
        started = time.thread_time()
        Explainer(recording, on_fact=lambda _, to=arrivals: to.append(time.thread_time())).step(
            step
        )
        yield 1000 * (arrivals[0] - started), 1000 * (time.thread_time() - started)


def time_first_word(model, recording):
    explainer, failure = Explainer(recording), recording.ending.failure
    started = time.perf_counter()
    account = explainer.step(failure.step if failure else len(recording) // 2)
    reply = Conversation(model, recording).reply(account)
    next(piece for piece in reply if piece.strip())
    seconds = time.perf_counter() - started
    reply.close()
    return seconds


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default="none")
    parser.add_argument("--scale", default="10")
    parser.add_argument("--steps", type=int, default=20, help="how many of each workload")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, Models() as models:
        for script in sorted(WORKLOADS.glob("*.py")) if options.steps else ():
            settings = RunSettings(script=script, arguments=(options.scale,))
            with record(settings, Path(folder, f"{script.stem}.jay")) as recording:
                first, whole = zip(*time_accounts(recording, options.steps), strict=True)
                print(f"{script.stem}, {len(recording):,} steps:", end=" ")
            for name, times in (("first fact", first), ("whole", whole)):
                print(f"{name} {statistics.median(times):.0f} ms (most {max(times):.0f})", end="  ")
            print(flush=True)
        model = models.language_model(options.model)
        for name in ("marks", "merge_sort", "hailstone", "tree", "marks") if model else ():
            settings = RunSettings(script=EXAMPLES / f"{name}.py")
            with record(settings, Path(folder, "example.jay")) as recording:
                print(f"{name}: first word after {time_first_word(model, recording):.1f} s")


if __name__ == "__main__":
    main()
