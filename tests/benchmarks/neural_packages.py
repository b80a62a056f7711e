"""The neural debugger on real code: random lines of packages' own functions, during their tests.

    python -m tests.benchmarks.neural_packages FOLDER... [--python PYTHON] [--keep FOLDER]

Each FOLDER is an unpacked source release. A random sample of all its tests is recorded (see
`draw_tests.py`), and lines are drawn from that run. An abstention counts as wrong.
Packages weigh the same.
"""

import argparse
import os
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

import numpy as np

from scrubjay.navigation.flow.verdicts import verdicts
from scrubjay.prediction.comparison import judge
from scrubjay.prediction.neural import NeuralPredictor
from scrubjay.prediction.wording import summary
from scrubjay.recording.capture.run import record
from scrubjay.recording.recording import Recording
from scrubjay.recording.settings import Limits, RunSettings
from scrubjay_app.model_choice import Models
from scrubjay_app.predictor_choice import choose_operation_model
from tests.benchmarks.neural_debugger import in_this_process

TEST_CODE = re.compile(r"(^|/)(tests?/|test_|conftest)")


def record_tests(package, options):
    path = options.keep / f"{package.name}.jay"
    if path.exists():
        return Recording.open(path)
    shutil.copy(Path(__file__).with_name("draw_tests.py"), options.keep)
    files = sorted(f for f in package.rglob("test_*.py") if f.stem not in options.skip)
    arguments = ("-q", "-p", "no:cacheprovider", "-p", "draw_tests", "-o", "addopts=", "--tb=no")
    arguments += ("--continue-on-collection-errors", *map(str, files))
    environment = {
        "PYTHONPATH": os.pathsep.join(map(str, (package / "src", options.keep))),
        "PYTHONPYCACHEPREFIX": str(options.keep / "bytecode"),
        "DRAWN_TESTS": str(path.with_suffix(".json")),
    }
    drawing = [options.python, "-m", "pytest", *arguments]
    subprocess.run(drawing, cwd=package, env=os.environ | environment, capture_output=True)
    settings = RunSettings(
        module="pytest",
        arguments=arguments,
        python=options.python,
        directory=package,
        environment=environment,
        hash_seed=0,
        limits=Limits(steps=3_000_000, seconds=options.seconds),
    )
    return record(settings, path)


def own_lines(recording, package):
    """Line steps of the package's functions during a test, with a next state."""

    def is_test(site):
        return bool(TEST_CODE.search(site.code.file.removeprefix(str(package))))

    def is_function(site):
        return site.event == "line" and site.code.kind not in ("module", "class")

    columns = recording.columns()
    own = np.array([is_function(s) and not is_test(s) for s in recording.sites], bool)[columns.site]
    in_test = np.zeros(len(own), bool)
    for verdict in verdicts(recording):
        in_test[verdict.steps.start : verdict.steps.stop] = True
    comes_back = np.minimum.accumulate(columns.depth[::-1])[::-1][1:] <= columns.depth[:-1]
    return np.flatnonzero((own & in_test)[:-1] & comes_back)


def draw(recording, steps, options):
    """By source line, one that runs once is as likely as one that runs a thousand times."""
    chances = None
    if options.by == "line":
        sites = recording.columns().site[steps]
        chances = 1 / np.bincount(sites)[sites]
        chances /= chances.sum()
    count = min(len(steps), options.lines)
    chance = np.random.default_rng(options.seed)
    return sorted(chance.choice(steps, count, replace=False, p=chances).tolist())


def measure(package, model, options):
    predictor, results = NeuralPredictor(model), []
    with record_tests(package, options) as recording:
        steps = own_lines(recording, package)
        for index in draw(recording, steps, options) if len(steps) else ():
            started = time.thread_time()
            prediction = predictor.predict(recording, index)
            seconds = time.thread_time() - started
            comparison = judge(recording, index, "step-over", prediction)
            results.append((comparison, seconds, recording.step(index)))
    return results


def figures(results):
    comparisons = [each[0] for each in results]
    return [
        100 * statistics.fmean(each.verdict == "match" for each in comparisons),
        100 * statistics.fmean(each.verdict == "abstained" for each in comparisons),
        100 * statistics.fmean(each.is_confident_mismatch for each in comparisons),
        1000 * statistics.median(each[1] for each in results),
        1000 * statistics.fmean(each[1] for each in results),
    ]


def explain(results, most):
    kinds, examples = Counter(), {}
    for comparison, _, step in results:
        if comparison.verdict != "match":
            is_wrong = comparison.verdict == "mismatch"
            sign = "!!" if comparison.is_confident_mismatch else "! " if is_wrong else "  "
            place = f"{Path(step.file).name}:{step.line}"
            kind = sign + (place if is_wrong else summary(comparison)[:34])
            kinds[kind] += 1
            examples[kind] = f"{sign}{summary(comparison)[:150]} [{place} {step.index}]"
    for rank, (kind, count) in enumerate(kinds.most_common()):
        if rank < most or kind.startswith("!!"):
            print(f"  {count:4} {examples[kind]}")


def report(title, right, abstained, wrong, median, mean, count):
    print(
        f"{title:<24} right {right:5.1f}%  abstained {abstained:5.1f}%  confidently wrong "
        f"{wrong:4.2f}%  of {count:,}  median {median:.1f} ms, mean {mean:.0f} ms",
        flush=True,
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    add = parser.add_argument
    add("packages", type=lambda text: Path(text).resolve(), nargs="+")
    add("--python", default=sys.executable, help="an interpreter that has pytest")
    add("--model", help="a model's name or path, `untrained` or `oracle`")
    add("--numpy", action="store_true", help="run the model without llama.cpp")
    add("--lines", type=int, default=200, help="from each package")
    add("--by", choices=("step", "line"), default="step", help="what is equally likely to be drawn")
    add("--seconds", type=float, default=900, help="for recording one package")
    add("--skip", nargs="*", default=(), metavar="NAME", help="test modules to leave out")
    add("--seed", type=int, default=0)
    add("--why", type=int, default=0, metavar="N", help="list the N commonest kinds of miss")
    add("--keep", type=Path, help="a folder to keep the recordings in")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch, Models() as models:
        options.keep = (options.keep or Path(scratch)).resolve()
        options.keep.mkdir(parents=True, exist_ok=True)
        model = in_this_process(options) or choose_operation_model(models, options.model)
        rows, count = [], 0
        for package in options.packages:
            if results := measure(package, model, options):
                rows.append(figures(results))
                count += len(results)
                report(package.name, *rows[-1], len(results))
                if options.why:
                    explain(results, options.why)
        report("Mean of the packages", *np.mean(rows, axis=0), count)


if __name__ == "__main__":
    main()
