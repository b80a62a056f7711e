"""The server in a process of its own, questioned by the SDK's client."""

import json
import os
import re
import subprocess
import sys
from contextlib import contextmanager

from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters

from scrubjay.assistant.tools.replies import LONGEST_REPLY
from scrubjay.session.findings import Findings
from scrubjay.session.stored_findings import StoredFindings

SHOP = """
def discount(price):
    if price > 100:
        return 10
    return 0

def bill(prices):
    total = 0
    for price in prices:
        total += price - discount(price)
    return total

numbers = list(range(5000))
for number in numbers[:60]:
    odd = "\\udc80" * number
assert bill([20]) == 20
assert bill([100, 5]) == 95
"""


@contextmanager
def agent(*words):
    server = StdioServerParameters(
        command=sys.executable,
        args=["-m", "scrubjay_app", "mcp", *map(str, words)],
        env=dict(os.environ),
    )
    with (
        start_blocking_portal() as portal,
        portal.wrap_async_context_manager(Client(server)) as client,
    ):

        def ask(tool, /, fails=False, **arguments):
            result = portal.call(client.call_tool, tool, arguments)
            (content,) = result.content
            assert result.is_error == fails and "bug of its own" not in content.text, content.text
            assert len(content.text) <= LONGEST_REPLY + 100
            return content.text

        ask.tools = {tool.name: tool for tool in portal.call(client.list_tools).tools}
        yield ask


def test_an_agent_finds_a_bug_with_the_reading_tools(record_source, tmp_path):
    recording = record_source(SHOP)
    stored, findings = StoredFindings(recording), Findings()
    stored.read()
    findings.bookmark(3, "Look here")
    stored.write(findings)
    with agent(tmp_path) as tools:

        def ask(tool, **arguments):
            return tools(tool, recording=recording.path.name, **arguments)

        assert all(tool.annotations.read_only_hint for tool in tools.tools.values())
        assert tools("list_recordings") == str(recording.path)
        summary = ask("summarize")
        assert "AssertionError" in summary and "step 3: Look here" in summary
        failure = recording.ending.failure.step
        assert "total += price - discount(price)" in ask("origin", step=failure)
        step = int(
            re.search(
                r"steps (\d+)-\d+: discount\(price=100\) → 0", ask("calls", function="discount")
            )[1]
        )
        assert "called by bill" in ask("explain", step=step + 1)
        assert "line 4: return 0" in ask("trace", step=step)
        assert "price > 100" in ask("why_not", location="program.py:3", step=step)
        values = ask("values", step=step, expressions=["price + 1", "numbers", "bill(1)"])
        assert (
            "price + 1 = 101" in values
            and "list of 5,000" in values
            and "cannot be called" in values
        )
        assert re.findall(r"total = (\d+)", ask("history", name="total")) == ["0", "100", "105"]
        assert "price = 100" in ask("search", query="100", from_step=step - 3)
        assert "returns 10 " in ask("what_if", step=step + 1, variables={"price": "101"})
        guess = ask("expectations", seconds=300)
        assert "This is a guess" in guess and "price >= 100" in guess

        printed, more = [], ["0"]
        while more:
            page = ask(
                "log", location="program.py:14", message="{number} {odd}", from_step=int(more[0])
            )
            printed += re.findall(r"^step \d+: (\d+) ", page, re.MULTILINE)
            more = re.findall(r"from_step=(\d+)", page)
        assert printed == [str(number) for number in range(60)]


def test_what_it_may_not_read_is_refused_and_it_goes_on(record_source, tmp_path):
    outside, folder = record_source("x = 1\n").path, tmp_path / "allowed"
    folder.mkdir()
    (folder / "link.jay").symlink_to(outside)
    (folder / "copy.jay").write_bytes(outside.read_bytes())
    (folder / "damaged.jay").write_bytes(outside.read_bytes()[:40])
    with agent(folder) as ask:
        for name in (str(outside), f"../{outside.name}", "link.jay"):
            assert "outside the folders" in ask("summarize", recording=name, fails=True)
        assert "damaged" in ask("summarize", recording="damaged.jay", fails=True)
        assert "no step 99" in ask("explain", recording="copy.jay", step=99, fails=True)
        ask("explain", recording="copy.jay", step="soon", fails=True)
        ask("record", script="program.py", fails=True)
        assert "The program finished" in ask("summarize", recording="copy.jay")


def test_with_the_flag_it_records_and_proposes_a_fix(tmp_path):
    source = "print(1)\ndef double(n):\n    return n + 2\nassert double(5) == 10\n"
    (tmp_path / "double.py").write_text(source)
    with agent(tmp_path, "--allow-run") as ask:
        assert "outside the folders" in ask("record", script="../other.py", fails=True)
        name = re.match(r"Recorded in (\S+)\.\n", ask("record", script="double.py", seconds=300))[1]
        assert "+    return n * 2" in ask("fix", recording=name, seconds=300)
    assert [path.name for path in tmp_path.iterdir()] == ["double.py"]
    assert (tmp_path / "double.py").read_text() == source


def test_each_malformed_line_gets_an_error_and_the_next_is_served(tmp_path):
    lines = [
        b'{"id": 1, "meth',
        b"[1]",
        b"\xff",
        b'{"id": 2, "method": "ping"}',
        b'{"jsonrpc": "2.0", "id": 3, "method": "ping"}',
    ]
    command = [sys.executable, "-m", "scrubjay_app", "mcp", tmp_path]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as server:
        server.stdin.write(b"\n".join([*lines, b""]))
        server.stdin.flush()
        replies = [json.loads(server.stdout.readline()) for _ in lines]
    assert ["error" in reply for reply in replies] == [True] * 4 + [False]
    assert server.returncode == 0
