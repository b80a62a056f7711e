"""An editor for the tests: VS Code's test client, with each message checked against the schema."""

import importlib.util
import json
import shutil
import subprocess
import sys
import textwrap
from functools import cache
from pathlib import Path

import jsonschema
import pytest

CLIENT = Path(__file__).parents[2] / "helpers" / "dap_client"


@cache
def definitions():
    """The protocol's own schema, of which debugpy ships a copy."""
    package = Path(importlib.util.find_spec("debugpy").origin).parent
    return json.loads(next(package.rglob("debugProtocol.json")).read_bytes())["definitions"]


def check(message):
    name = message.get("event") or message["command"]
    kind = f"{name[0].upper()}{name[1:]}{message['type'].title()}"
    if kind not in definitions() or message.get("success") is False:
        kind = "Response" if message["success"] else "ErrorResponse"
    schema = {"$ref": f"#/definitions/{kind}", "definitions": definitions()}
    jsonschema.Draft4Validator(schema).validate(message)


class Editor:
    def __init__(self, process, folder):
        self.events = []
        self._process, self._folder = process, folder

    def write(self, source, name="program.py"):
        (self._folder / name).write_text(textwrap.dedent(source).lstrip("\n"), encoding="utf-8")
        return str(self._folder / name)

    def send(self, command, arguments):
        print(json.dumps([command, arguments]), file=self._process.stdin, flush=True)

    def wait(self, wanted):
        for line in self._process.stdout:
            message = json.loads(line)
            if message["type"] != "scenario":
                check(message)
            if message["type"] == "event":
                self.events.append(message)
            if wanted(message):
                return message
        raise AssertionError("The adapter ended.")

    def reply(self, command, **arguments):
        self.send(command, arguments)
        return self.wait(lambda message: message.get("command") == command)

    def ask(self, command, **arguments):
        reply = self.reply(command, **arguments)
        assert reply["success"], reply["message"]
        return reply["body"]

    def stop(self):
        return self.wait(lambda m: m.get("event") in ("stopped", "terminated"))["body"]

    def move(self, command, **arguments):
        """The reason for the stop, and the function and line there."""
        self.ask(command, **{"threadId": 1, **arguments})
        self.stopped = self.stop()
        if not self.stopped:
            return "terminated"
        self.frames = self.ask("stackTrace", threadId=self.stopped["threadId"])["stackFrames"]
        return self.stopped["reason"], self.frames[0]["name"], self.frames[0]["line"]

    def launch(self, **arguments):
        self.ask("initialize", adapterID="scrubjay")
        self.ask("launch", cwd=str(self._folder), **arguments)

    def break_at(self, path, *breakpoints):
        return self.ask("setBreakpoints", source={"path": path}, breakpoints=breakpoints)[
            "breakpoints"
        ]

    def scope(self, name, frame=0):
        scopes = self.ask("scopes", frameId=self.frames[frame]["id"])["scopes"]
        return next(s["variablesReference"] for s in scopes if s["name"].startswith(name))

    def values(self, reference, **paging):
        rows = self.ask("variables", variablesReference=reference, **paging)["variables"]
        return {row["name"]: row["value"] for row in rows}

    def evaluate(self, expression, frame=0):
        return self.ask(
            "evaluate", expression=expression, frameId=self.frames[frame]["id"], context="hover"
        )

    def printed(self, category="stdout"):
        bodies = [event["body"] for event in self.events if event["event"] == "output"]
        return "".join(body["output"] for body in bodies if body["category"] == category)


@pytest.fixture
def editor(tmp_path):
    if not (shutil.which("node") and (CLIENT / "node_modules").is_dir()):
        pytest.skip(f"needs Node.js, and `npm install` in {CLIENT}")
    adapter = shutil.which("scrubjay", path=Path(sys.executable).parent)
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "encoding": "utf-8"}
    with subprocess.Popen(["node", CLIENT / "relay.js", adapter], **pipes) as process:
        yield Editor(process, tmp_path)
