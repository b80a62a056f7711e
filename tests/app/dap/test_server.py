"""Whatever arrives gets a reply, and the server goes on."""

import io
import itertools
import json
import random
import subprocess
import sys

from scrubjay_app.dap.server import serve
from scrubjay_app.dap.wire import read_messages


def framed(body):
    return b"Content-Length: %d\r\n\r\n%s" % (len(body), body)


def requests(*commands):
    rows = (
        {"seq": n, "type": "request", "command": c, "arguments": a}
        for n, (c, a) in enumerate(commands, 1)
    )
    return b"".join(framed(json.dumps(row).encode()) for row in rows)


def responses(data):
    replies = io.BytesIO()
    serve(io.BytesIO(data), replies)
    return [m for m in read_messages(io.BytesIO(replies.getvalue())) if m["type"] == "response"]


def test_malformed_messages_are_refused_one_by_one():
    bad = [
        framed(b"{"),
        framed(b"[1]"),
        framed(b"\xff"),
        framed(b'{"seq": "x"}'),
        b"Content-Length: x\r\n\r\n",
    ]
    found = responses(
        b"".join(bad) + b"junk" + requests(("nonsense", {}), ("next", {}), ("initialize", {}))
    )
    assert [each["success"] for each in found] == [False] * 7 + [True]


def test_a_damaged_recording_is_refused_and_another_then_opens(record_source, tmp_path):
    (tmp_path / "bad.jay").write_bytes(b"\x89JAY\r\n\x1a\n\x01\0\0\0 nothing")
    paths = (
        tmp_path / "bad.jay",
        tmp_path / "gone.jay",
        record_source("x = (").path,
        record_source("x = 1\n").path,
    )
    found = responses(requests(*(("launch", {"recording": str(path)}) for path in paths)))
    assert [each["success"] for each in found] == [False, False, False, True]
    assert "damaged" in found[0]["message"] and "SyntaxError" in found[2]["message"]


def test_no_arguments_make_it_blame_itself(record_source):
    recording, chance = record_source("rows = [1, {2: 3}]\nprint(rows)\n"), random.Random(3)
    commands = [
        "setBreakpoints",
        "setFunctionBreakpoints",
        "setExceptionBreakpoints",
        "setDataBreakpoints",
        "dataBreakpointInfo",
        "next",
        "stepBack",
        "stepOut",
        "restartFrame",
        "gotoTargets",
        "goto",
        "stackTrace",
        "scopes",
        "variables",
        "evaluate",
        "completions",
        "exceptionInfo",
        "source",
        "reverseContinue",
    ]
    names = [
        "threadId",
        "frameId",
        "variablesReference",
        "source",
        "sourceReference",
        "breakpoints",
        "filters",
        "line",
        "start",
        "count",
        "levels",
        "startFrame",
        "expression",
        "text",
        "column",
        "name",
        "targetId",
        "lines",
    ]
    odd = [None, -1, 0, 1, 2, 3, 10**30, "", "rows", "\0", [], [{}], [{"line": 10**30}], {}]
    odd += [{"path": recording.main_file}, {"path": "\0"}, {"sourceReference": 1}]

    def arguments():
        return {name: chance.choice(odd) for name in chance.sample(names, 6)}

    tries = [
        (command, arguments()) for command in itertools.islice(itertools.cycle(commands), 1500)
    ]
    found = responses(requests(("launch", {"recording": str(recording.path)}), *tries))
    assert len(found) == 1501 and sum(each["success"] for each in found) > 100
    assert [each["message"] for each in found if "bug of its own" in each.get("message", "")] == []


def test_the_programs_output_stays_out_of_the_stream(tmp_path):
    (tmp_path / "loud.py").write_text("import os\nos.write(1, b'raw')\nprint('said')\ninput()\n")
    command = [sys.executable, "-m", "scrubjay_app", "dap"]
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, cwd=tmp_path
    ) as adapter:
        adapter.stdin.write(
            requests(("launch", {"program": "loud.py", "noDebug": True}), ("configurationDone", {}))
        )
        adapter.stdin.flush()
        stream = b""
        while b'"terminated"' not in stream:
            stream += adapter.stdout.read1()
        adapter.stdin.close()
    messages = list(read_messages(io.BytesIO(stream)))
    assert stream == b"".join(framed(json.dumps(message).encode()) for message in messages)
    assert any(message["body"].get("output") == "said\n" for message in messages)
    assert adapter.returncode == 0
