"""The neural debugger's figures, on a CRUXEval file. An abstention counts as wrong.

    python -m tests.benchmarks.neural_debugger cruxeval.jsonl [--only steps,simulate] [--model M]

It prints totals only, so that no row shapes the predictor.
"""

import argparse
import ast
import json
import random
import statistics
import tempfile
import time
import warnings
from pathlib import Path

from scrubjay.prediction.comparison import compare, judge
from scrubjay.prediction.inputs.finding import InputFinder, InputGoal
from scrubjay.prediction.neural import NeuralPredictor
from scrubjay.prediction.predictions import ACTIONS, CONFIDENT
from scrubjay.prediction.simulation import Simulator
from scrubjay.prediction.snapshots import recorded_snapshot
from scrubjay.recording.capture.run import record
from scrubjay.recording.recording import Recording
from scrubjay.recording.settings import RunSettings
from scrubjay_app.model_choice import Models
from scrubjay_app.predictor_choice import choose_operation_model, choose_predictor
from scrubjay_models.bundled.model import BundledModel
from scrubjay_models.bundled.weights import PACKAGED, Weights
from tests.benchmarks.neural_real_pasts import leads_to
from tests.helpers.oracle_model import Oracle

STEPS_FROM_A_RUN = 20
SAMPLES_FROM_A_RUN = 3
SECONDS_FOR_AN_INPUT = 5.0


def report(title, results):
    results = list(results)
    share = f"{100 * sum(results) / len(results):5.1f}%" if results else "    –"
    print(f"{title:<62} {share}  of {len(results):,}", flush=True)


def in_this_process(options):
    if options.model in ("untrained", "oracle"):
        return Oracle() if options.model == "oracle" else BundledModel(Weights.untrained())
    return BundledModel(Weights.read(Path(options.model or PACKAGED))) if options.numpy else None


class Benchmark:
    def __init__(self, options, models, folder):
        self.options, self.folder = options, folder
        rows = [json.loads(line) for line in options.data.read_text("utf-8").splitlines()]
        self.rows = rows[:: max(len(rows) // options.rows, 1)][: options.rows]
        made = in_this_process(options)
        self.model = made or choose_operation_model(models, options.model)
        self.direct = not made and not options.walk and models.kind(options.model) == "language"
        self.models = models

    def predictor(self):
        """A new one for each run, so that no answer is remembered from another."""
        if self.direct:
            return choose_predictor(self.models, self.options.model)
        return NeuralPredictor(self.model, crops=not self.options.whole)

    def runs(self):
        """Each row's recording, and its steps inside the call."""
        for row in self.rows:
            script, path = (self.folder / f"{row['id']}{suffix}" for suffix in (".py", ".jay"))
            if not path.exists():
                script.write_text(f"{row['code']}\nf({row['input']})\n", "utf-8")
                record(RunSettings(script=script, hash_seed=0), path).close()
            with Recording.open(path) as recording:
                yield row, recording, [step for step in recording.steps() if step.depth]

    def steps(self):
        results, seconds, processor, bookkeeping = [], [], [], []
        sorter = NeuralPredictor(Oracle())
        for _, recording, steps in self.runs():
            predictor = self.predictor()
            lines = [step.index for step in steps if step.event == "line"][:200]
            needy = (i for i in lines if sorter.predict(recording, i).needs_model)
            chosen = [index for _, index in zip(range(self.options.most), needy, strict=False)]
            for index in chosen:
                started = time.perf_counter(), time.process_time()
                prediction = predictor.predict(recording, index)
                seconds.append(time.perf_counter() - started[0])
                processor.append(time.process_time() - started[1])
                results.append(judge(recording, index, "step-over", prediction))
            others = (
                []
                if self.direct
                else [i for i in lines if i not in chosen and i < max(chosen, default=0)]
            )
            bookkeeping += [compare(recording, predictor, i).verdict == "match" for i in others]
        self._report_steps(results)
        report("Steps with only bookkeeping, left out above", bookkeeping)
        median, own = (1000 * statistics.median(each) for each in (seconds, processor))
        print(f"Median time for a step: {median:.1f} ms ({own:.1f} ms of it in this process)")

    def _report_steps(self, results):
        def right(chosen):
            return (each.verdict == "match" for each in results if chosen(each.prediction))

        report("Next state exactly right, among steps that need the model", right(bool))
        report("  with every operation asked whole", right(lambda p: p.state and not p.cropped))
        report("  with an operation cropped or split", right(lambda p: p.state and p.cropped))
        report("  abstained", (each.verdict == "abstained" for each in results))
        report(f"Right, at confidence above {CONFIDENT}", right(lambda p: p.confidence > CONFIDENT))
        report("Right, at confidence below 0.5", right(lambda p: p.state and p.confidence < 0.5))

    def batches(self):
        """With NumPy, so that all the work is in this process and shows in its CPU time."""
        model, costs = BundledModel(Weights.read(PACKAGED)), {"one by one": [], "together": []}
        for _, recording, steps in self.runs():
            lines = [step.index for step in steps if step.event == "line"][:200]
            for way, seconds in costs.items():
                predictor, started = NeuralPredictor(model), time.process_time()
                for batch in [lines] if way == "together" else [[each] for each in lines]:
                    if len(batch) > 1:
                        predictor.predict_each(recording, batch)
                    elif batch:
                        predictor.predict(recording, batch[0])
                seconds += [(time.process_time() - started) / max(len(lines), 1)] * len(lines)
        for way, seconds in costs.items():
            print(f"Median CPU time for a step, {way}: {1000 * statistics.median(seconds):.2f} ms")

    def _samples(self):
        chance = random.Random(0)
        for row, recording, steps in self.runs():
            later = [step for step in steps if step.event != "call" or step.depth > 1]
            yield row, recording, chance.sample(later, min(len(later), SAMPLES_FROM_A_RUN))

    def actions(self):
        results = {action: [] for action in ACTIONS}
        chance = random.Random(0)
        for _, recording, steps in self._samples():
            predictor = self.predictor()
            for step in steps:
                code = step.site.code
                lines = sorted(
                    {s.line for s in recording.sites if s.code == code and s.event == "line"}
                )
                line = chance.choice(lines)
                for action in ACTIONS:
                    comparison = compare(recording, predictor, step.index, action, line)
                    results[action].append(comparison.verdict == "match")
        for action, each in results.items():
            report(f"{action}: the recorded state, from any step", each)

    def inverse(self):
        results = []
        for row, recording, steps in self._samples():
            predictor = self.predictor()
            for step in steps:
                comparison = compare(recording, predictor, step.index, "inverse-step-into")
                offer, present = (
                    comparison.prediction,
                    recorded_snapshot(recording.state(step.index)),
                )
                pasts = [offer.state, *offer.alternatives] if offer.state else []
                fits = comparison.verdict == "match" or any(
                    leads_to(row["code"], past, present) for past in pasts
                )
                results.append((fits, offer.needs_model))
        report(
            "Inverse step into: one of three pasts leads to the present", (f for f, _ in results)
        )
        report("  among those that need the model", (fits for fits, needs in results if needs))

    def simulate(self):
        results = []
        for row in self.rows:
            simulator = Simulator(row["code"], self.model, crops=not self.options.whole)
            value = simulator.simulate(f"f({row['input']})").value
            results.append(value is not None and _same_value(value, row["output"]))
        report("Output prediction", results)

    def _finders(self):
        for row in self.rows:
            script = self.folder / f"{row['id']}_function.py"
            script.write_text(row["code"], "utf-8")
            try:
                ast.literal_eval(row["output"])
            except (ValueError, SyntaxError):
                yield row, None
            else:
                yield row, InputFinder(InputGoal(script, "f", row["output"]))

    def inputs(self, model=True):
        model = self.model if model else None
        found = [f and f.find(model, SECONDS_FOR_AN_INPUT).source for _, f in self._finders()]
        report(
            f"Input finding, confirmed, {'with' if model else 'without'} the model",
            map(bool, found),
        )
        if model:
            report("  proposed by the model", (source == "model" for source in found))

    def search(self):
        self.inputs(model=False)

    def guess(self):
        results = []
        for _, finder in self._finders():
            end = time.monotonic() + SECONDS_FOR_AN_INPUT
            proposals = finder and finder.proposals(
                self.model, lambda end=end: time.monotonic() > end
            )
            first = proposals and next(proposals, None)
            results.append(first is not None and finder.confirm(first))
        report("Input finding, the model's first guess alone", results)


def _same_value(text, expected):
    try:
        return text == expected or ast.literal_eval(text) == ast.literal_eval(expected)
    except (ValueError, SyntaxError):
        return False


def main():
    parts = "steps,batches,simulate,inverse,actions,guess,inputs,search"
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path)
    parser.add_argument("--only", default=parts, help=f"some of {parts}")
    parser.add_argument("--model", help="a model's name or path, `untrained` or `oracle`")
    parser.add_argument("--numpy", action="store_true", help="run the model without llama.cpp")
    parser.add_argument("--walk", action="store_true", help="a language model answers operations")
    parser.add_argument("--whole", action="store_true", help="never crop or split an operation")
    parser.add_argument("--rows", type=int, default=10_000, help="how many, evenly spread")
    parser.add_argument("--most", type=int, default=STEPS_FROM_A_RUN, help="steps from one run")
    parser.add_argument("--keep", type=Path, help="a folder to keep the recordings in")
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    with tempfile.TemporaryDirectory() as scratch, Models() as models:
        folder = options.keep or Path(scratch)
        folder.mkdir(parents=True, exist_ok=True)
        benchmark = Benchmark(options, models, folder.resolve())
        print(f"{len(benchmark.rows)} rows, {benchmark.predictor().identity}")
        for part in options.only.split(","):
            getattr(benchmark, part)()


if __name__ == "__main__":
    main()
