"""The neural debugger on real code: random lines of packages' own functions, during their tests.

    python -m tests.benchmarks.neural_packages FOLDER... [--python PYTHON] [--keep FOLDER]

Each FOLDER is an unpacked source release. Some of its test files are recorded, one run each, and
lines are drawn evenly from the runs. An abstention counts as wrong. Packages weigh the same.
"""

import argparse
import random
import re
import statistics
import tempfile
import time
from collections import Counter
from pathlib import Path

import numpy as np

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


def recordings(package, options):
    files = sorted(package.rglob("test_*.py"))
    random.Random(0).shuffle(files)
    for file in files[: options.files]:
        path = options.keep / f"{package.name}-{file.stem}.jay"
        if not path.exists():
            settings = RunSettings(
                module="pytest",
                arguments=("-q", "-p", "no:cacheprovider", "-o", "addopts=", str(file)),
                python=options.python,
                directory=package,
                environment={"PYTHONPATH": str(package / "src"), "PYTHONDONTWRITEBYTECODE": "1"},
                hash_seed=0,
                limits=Limits(steps=options.steps, seconds=options.seconds),
            )
            record(settings, path).close()
        yield Recording.open(path)


def own_lines(recording, package):
    """Line steps of the package's functions from the first test on, with a next state."""

    def is_test(site):
        return bool(TEST_CODE.search(site.code.file.removeprefix(str(package))))

    def is_function(site):
        return site.event == "line" and site.code.kind not in ("module", "class")

    columns = recording.columns()
    tests = np.array([is_function(s) and is_test(s) for s in recording.sites], bool)[columns.site]
    own = np.array([is_function(s) and not is_test(s) for s in recording.sites], bool)[columns.site]
    begun = np.cumsum(tests) > 0
    comes_back = np.minimum.accumulate(columns.depth[::-1])[::-1][1:] <= columns.depth[:-1]
    return np.flatnonzero((own & begun)[:-1] & comes_back).tolist()


def measure(package, model, options):
    runs = [(each, own_lines(each, package)) for each in recordings(package, options)]
    usable = [(recording, lines) for recording, lines in runs if lines]
    chance, results = random.Random(options.seed), []
    for recording, lines in usable:
        predictor = NeuralPredictor(model)
        for index in sorted(chance.sample(lines, min(len(lines), options.lines // len(usable)))):
            started = time.thread_time()
            prediction = predictor.predict(recording, index)
            seconds = time.thread_time() - started
            comparison = judge(recording, index, "step-over", prediction)
            results.append((comparison, seconds, recording.step(index), recording.path))
    for recording, _ in runs:
        recording.close()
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
    for comparison, _, step, path in results:
        if comparison.verdict != "match":
            is_wrong = comparison.verdict == "mismatch"
            sign = "!!" if comparison.is_confident_mismatch else "! " if is_wrong else "  "
            place = f"{Path(step.file).name}:{step.line}"
            kind = sign + (place if is_wrong else summary(comparison)[:34])
            kinds[kind] += 1
            examples[kind] = f"{sign}{summary(comparison)[:150]} [{place} {path.stem} {step.index}]"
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
    add("--python", help="an interpreter that has pytest")
    add("--model", help="a model's name or path, `untrained` or `oracle`")
    add("--numpy", action="store_true", help="run the model without llama.cpp")
    add("--lines", type=int, default=200, help="from each package")
    add("--files", type=int, default=4, help="test files of each package")
    add("--steps", type=int, default=40_000, help="recorded from each test file")
    add("--seconds", type=float, default=120, help="for recording one test file")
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
