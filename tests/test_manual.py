"""The manual's links lead somewhere, and its console examples print what it shows."""

import re
import shlex
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
MARKS = ROOT / "resources" / "scrubjay_resources" / "examples" / "marks.py"


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text("utf-8"), re.M | re.S)


def prose(page):
    return re.sub(r"^(`{3,}).*?^\1", "", page.read_text("utf-8"), flags=re.M | re.S)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.M)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_somewhere(page):
    broken = []
    for name, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", prose(page)):
        target = page.parent / name if name else page
        if not target.exists() or (anchor and anchor not in anchors(target)):
            broken.append(f"{name}#{anchor}")
    assert broken == []


@pytest.mark.parametrize("name", ["navigation", "sharing", "values"])
def test_the_console_examples_print_what_is_shown(name, scrubjay, tmp_path):
    page = ROOT / "docs" / f"{name}.md"
    for program in blocks(page, "python"):  # Each starts with its file's name.
        (tmp_path / program.split()[1]).write_text(program, encoding="utf-8")
    if name == "navigation":
        marks = MARKS.read_text("utf-8")
        for script, text in ("marks.py", marks), ("edited.py", marks.replace("= 0", "= 1")):
            (tmp_path / script).write_text(text, encoding="utf-8")
            scrubjay("record", script)
    examples = "".join(blocks(page, "console")).split("$ scrubjay ")[1:]
    assert examples
    for command, _, shown in (example.partition("\n") for example in examples):
        assert scrubjay(*shlex.split(command), encoding="utf-8").stdout == shown, command
