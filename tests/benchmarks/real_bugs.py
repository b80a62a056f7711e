"""`fix` on bugs from packages' histories. The releases are fetched by pip, and kept in CACHE.

    python tests/benchmarks/real_bugs.py CACHE [--budget S] [--locate] [--every N] [--first N]

The goal is only the tests that the bug fails. A fix passes if every test of the next release does
that passes with the authors' change. Passing is not being right, so each diff is printed.
"""

import argparse
import os
import shlex
import sys
import tempfile
import tomllib
from collections import Counter
from pathlib import Path

from processor_clock import ProcessorClock
from releases import functions, lay_out, release, results, source_of, with_function

from scrubjay.assistant.fixing.fixer import FixOptions, find_fix
from scrubjay.assistant.fixing.goals.goal import Goal
from scrubjay.assistant.fixing.report import Ranking
from scrubjay.assistant.permission import Permission


def judged(report, bug, folder, mended):
    faulty = folder / bug["file"]
    text, data = faulty.read_text(encoding="utf-8"), faulty.read_bytes()
    faulty.write_text(mended, encoding="utf-8")
    wanted = results(folder)[0]
    faulty.write_bytes(data)
    report.patch.apply()
    fixed = faulty.read_text(encoding="utf-8")
    in_place = with_function(text, fixed, bug["function"]) != text
    if not wanted <= results(folder)[0]:
        return "wrong"
    return "passes, in place" if in_place else "passes, elsewhere"


def measure(bug, options, folder):
    old, new = (release(options.cache, bug["package"], version) for version in bug["releases"])
    lay_out(old, new, folder)
    text, news = source_of(old, bug["file"]), []
    command = shlex.join(["python", "-m", "pytest", *bug["tests"]])
    # The script only says where the project is, so it must not give the faulty file away.
    goal = Goal(
        folder / bug["tests"][0].partition("::")[0],
        folder,
        command,
        python=sys.executable,
        seconds=120,
    )
    report = find_fix(
        goal,
        FixOptions(budget=options.budget, clock=ProcessorClock()),
        permission=Permission("hints" if options.locate else "full"),
        tell=news.append,
    )
    node = functions(text)[bug["function"]]
    first = next(item.suspects[:3] for item in news if isinstance(item, Ranking))
    located = any(s.file == bug["file"] and node.lineno <= s.line <= node.end_lineno for s in first)
    mended = with_function(text, source_of(new, bug["file"]), bug["function"])
    verdict = judged(report, bug, folder, mended) if report.fixed else report.verdict
    print(bug["package"], bug["releases"][0], bug["function"], located, verdict, report.tried)
    print(report.patch.diff if report.patch else "", flush=True)
    return located, verdict


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cache", type=Path)
    parser.add_argument("--budget", type=float, default=60, help="seconds of processor time")
    parser.add_argument("--locate", action="store_true", help="only rank the suspects")
    parser.add_argument("--every", type=int, default=1, metavar="N", help="a sample: each Nth")
    parser.add_argument("--first", type=int, default=0, metavar="N", help="where the sample starts")
    options, rows = parser.parse_args(), []
    os.environ["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"
    bugs = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))["bugs"]
    for bug in bugs[options.first :: options.every]:
        with tempfile.TemporaryDirectory() as folder:
            rows.append(measure(bug, options, Path(folder).resolve()))
    print(f"bugs: {len(rows)}  {dict(Counter(verdict for _, verdict in rows))}")
    print(f"faulty function among the first three suspects: {sum(found for found, _ in rows)}")


if __name__ == "__main__":
    main()
