"""Fine-tune a chat model on trajectories, and score it as the direct predictor before and after.

    python tests/benchmarks/fine_tuning.py CRUXEVAL.jsonl [--programs 45] [--rows 60]

It trains on recordings of small generated functions, and scores on new ones and on CRUXEval.
"""

import argparse
import json
import random
import re
import tempfile
from collections import Counter
from contextlib import closing
from pathlib import Path

from scrubjay.prediction.comparison import compare
from scrubjay.prediction.direct import DirectPredictor
from scrubjay.prediction.trajectories import sample_trajectories
from scrubjay.recording.capture.run import record
from scrubjay.recording.settings import RunSettings
from scrubjay_app.cli.progress_line import progress_line
from scrubjay_models import installing
from scrubjay_models.catalog import CATALOG
from scrubjay_models.finetuning.plan import Plan
from scrubjay_models.runtime.language_model import LlamaLanguageModel
from scrubjay_models.store import ModelStore

# n is a number, s a string, x a list and e an element; k and c are constants.
STATEMENTS = (
    *("{n} += {k}", "{n} = len({s})", "{n} = len({x}) - {k}", "{n} = {s}.count({c})", "{n} = 0"),
    *("{s} = {s}.upper()", "{s} += {c}", "{s} = {s}[1:]", "{s} = {s}.replace({c}, '')", "{s} = ''"),
    *("{x}.append({n})", "{x}.reverse()", "{x} = {x}[:{k}]", "{x}.sort()", "{x} = []"),
    *("{e} = list({s})", "{e} = {s}.split({c})", "{e} = {{}}", "{e} = {n} * {k}", "{e} = {s}"),
)
BLOCKS = (
    *("if {n} > {k}:", "if {c} in {s}:", "if not {x}:", "if len({s}) == {k}:", "if {s}.isupper():"),
    *("for {e} in {s}:", "for {e} in {x}[:]:", "for {e} in range({k}):"),
)
RESULTS = ("{n}", "{s}", "{x}", "len({x})", "{s} + {c}", "{n} == {k}")
NAMES = {
    "n": ("n", "count", "total", "size", "a"),
    "s": ("s", "word", "name", "line", "b"),
    "x": ("xs", "items", "values", "marks", "queue"),
    "e": ("i", "item", "each", "part", "out"),
}
WORDS = ("jay", "Acorn", "a b", "NEST", "tree top", "42", "", "banana")


def generated_program(chance):
    names = {kind: chance.choice(choices) for kind, choices in NAMES.items()}

    def line(depth, forms):
        constants = {"k": chance.randrange(1, 5), "c": repr(chance.choice("aet "))}
        return "    " * depth + chance.choice(forms).format(**names, **constants)

    body = []
    for _ in range(chance.randint(1, 3)):
        if chance.random() < 0.5:
            body += [line(1, BLOCKS), line(2, STATEMENTS)]
        else:
            body.append(line(1, STATEMENTS))
    body.append(line(1, [f"return {result}" for result in RESULTS]))
    values = {
        names["n"]: chance.randrange(9),
        names["s"]: chance.choice(WORDS),
        names["x"]: [chance.randrange(9) for _ in range(chance.randrange(4))],
    }
    used = [name for name in values if name in re.findall(r"\w+", "\n".join(body))]
    call = f"work({', '.join(repr(values[name]) for name in used)})"
    return "\n".join([f"def work({', '.join(used)}):", *body, call])


def recorded(source, folder, function):
    script = folder / "program.py"
    script.write_text(source + "\n", encoding="utf-8")
    settings = RunSettings(script, directory=folder, hash_seed=0, start_at=function)
    return record(settings, folder / "program.jay")


def write_trajectories(path, programs):
    chance = random.Random(0)
    with path.open("w") as file:
        for seed in range(programs):
            with recorded(generated_program(chance), path.parent, "work") as recording:
                for trajectory in sample_trajectories(recording, 3, seed):
                    print(json.dumps(trajectory), file=file)


def score(model_file, programs, function, folder):
    """Step over, from one line step of each program's run, drawn at random."""
    chance, counts = random.Random(0), Counter()
    with closing(LlamaLanguageModel(model_file)) as model:
        for program in programs:
            with recorded(program, folder, function) as recording:
                lines = [n for n, step in enumerate(recording.steps()) if step.event == "line"]
                result = compare(recording, DirectPredictor(model), chance.choice(lines))
            counts[result.verdict] += 1
            wrong = {part.kind for part in result.differences}
            counts["right place"] += result.verdict != "abstained" and not wrong & {"event", "line"}
    return dict(counts)


def report(model_file, rows, folder):
    chance = random.Random(1)
    for title, function, programs in (
        ("new generated functions", "work", [generated_program(chance) for _ in rows]),
        ("CRUXEval", "f", [f"{row['code']}\nf({row['input']})" for row in rows]),
    ):
        counts = score(model_file, programs, function, folder)
        print(f"{model_file.stem}, {len(programs)} steps of {title}: {counts}", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("cruxeval", type=Path)
    parser.add_argument("--base", help="a folder of safetensors (default: SmolLM2-135M-Instruct)")
    parser.add_argument("--programs", type=int, default=45)
    parser.add_argument("--rows", type=int, default=60)
    parser.add_argument("--keep", type=Path, help="an empty folder to leave the two models in")
    arguments = parser.parse_args()
    rows = list(map(json.loads, arguments.cruxeval.read_text().splitlines()))[: arguments.rows]
    with tempfile.TemporaryDirectory() as name, progress_line() as progress:
        folder = Path(name)
        store = ModelStore(arguments.keep or folder / "models", [])
        data = folder / "trajectories.jsonl"
        base = arguments.base or installing.download_checkpoint(
            CATALOG["smollm2-135m"].repository, folder / "base", progress
        )
        write_trajectories(data, arguments.programs)
        plan = Plan(batch_tokens=512)
        tuned, outcome = installing.fine_tune_model(
            store, str(base), data, "tuned", plan, "Q8_0", progress
        )
        print(outcome, flush=True)
        stock = installing.convert_model(store, Path(base), "stock", "Q8_0")
        for model in (stock, tuned):
            report(model.path, rows, folder)


if __name__ == "__main__":
    main()
