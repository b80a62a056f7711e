import time
from pathlib import Path

SHOP = """
def cost(price, count):
    total = price * count
    return total

sums = []
for count in range(3):
    sums.append(cost(5, count))
    print("é", sums[-1])
big = list(range(250))
print(sums[7])
"""


def test_the_clients_own_scenario_hits_a_breakpoint(editor):
    path = editor.write(SHOP)
    editor.send("hitBreakpoint", [{"program": path}, {"path": path, "line": 3}])
    assert editor.wait(lambda message: message["type"] == "scenario")["problem"] == ""


def test_stepping_goes_both_ways(editor):
    editor.launch(program=editor.write(SHOP), stopOnEntry=True)
    assert editor.move("configurationDone") == ("entry", "<module>", 1)
    assert [editor.move("next")[2] for _ in range(3)] == [5, 6, 7]
    assert editor.move("stepIn") == ("step", "cost", 2)
    assert editor.move("next")[2] == 3
    assert editor.values(editor.scope("Locals")) == {"price": "5", "count": "0", "total": "0"}
    assert editor.evaluate("sums", frame=1)["result"] == "[]"
    assert editor.move("stepBack")[2] == 2
    assert "total" not in editor.values(editor.scope("Locals"))
    assert editor.move("stepOut") == ("step", "<module>", 8)
    assert editor.values(editor.scope("Locals"))["(cost returned)"] == "0"
    assert editor.move("stepBackIn") == ("step", "cost", 3)
    assert editor.move("restartFrame", frameId=editor.frames[0]["id"]) == ("restart", "cost", 2)
    assert editor.move("stepBack") == ("step", "<module>", 7)
    assert editor.printed() == ""
    assert editor.move("continue") == ("exception", "<module>", 10)
    assert editor.printed() == "é 0\né 5\né 10\n"
    about = editor.ask("exceptionInfo", threadId=1)
    assert (about["exceptionId"], about["breakMode"]) == ("IndexError", "unhandled")
    assert editor.move("reverseContinue") == ("entry", "<module>", 1)
    assert [editor.move("continue")[0] for _ in range(2)] == ["exception", "end"]
    assert editor.move("continue") == "terminated"
    assert editor.events[-2]["body"] == {"exitCode": 1}
    assert editor.printed() == "é 0\né 5\né 10\n" and "IndexError" in editor.printed("stderr")


def test_each_kind_of_breakpoint_stops_in_both_directions(editor):
    path = editor.write(SHOP)
    editor.launch(module="program")
    wanted = [{"line": 3, "condition": "total > 0"}, {"line": 8, "logMessage": "n={len(sums)}"}]
    found = editor.break_at(path, *wanted, {"line": 4}, {"line": 2, "condition": "x ="})
    assert [each["verified"] for each in found] == [True, True, False, False]
    assert editor.move("configurationDone") == ("breakpoint", "cost", 3)
    assert editor.stopped["hitBreakpointIds"] == [found[0]["id"]]
    assert editor.evaluate("total")["result"] == "5" and editor.printed("console") == "n=1\n"
    editor.break_at(path)

    named = [{"name": "cost", "condition": "count != 1"}, {"name": "ost"}]
    found = editor.ask("setFunctionBreakpoints", breakpoints=named)["breakpoints"]
    assert [each["verified"] for each in found] == [True, False]
    for command, count in (("continue", "2"), ("reverseContinue", "0")):
        assert editor.move(command) == ("function breakpoint", "cost", 2)
        assert editor.evaluate("count")["result"] == count
    editor.ask("setFunctionBreakpoints", breakpoints=[])

    data = editor.ask("dataBreakpointInfo", variablesReference=editor.scope("Globals"), name="sums")
    editor.ask("setDataBreakpoints", breakpoints=[{"dataId": data["dataId"]}])
    for command, sums in (("continue", "[0]"), ("continue", "[0, 5]"), ("reverseContinue", "[0]")):
        assert editor.move(command)[0] == "data breakpoint"
        assert editor.evaluate("sums")["result"] == sums
    editor.ask("setDataBreakpoints", breakpoints=[])

    for name, reason in (("LookupError", "exception"), ("KeyError", "end")):
        options = [{"filterId": "raised", "condition": name}]
        editor.ask("setExceptionBreakpoints", filters=[], filterOptions=options)
        assert editor.move("continue")[0] == reason
        editor.move("reverseContinue")


def test_a_condition_that_cannot_be_tested_is_not_passed_off_as_false(editor):
    path = editor.write(SHOP)
    editor.launch(program=path)
    editor.ask("setExceptionBreakpoints", filters=[])
    editor.break_at(path, {"line": 3, "condition": "totl > 0"})
    editor.ask("setFunctionBreakpoints", breakpoints=[{"name": "cost", "condition": "cost(1, 1)"}])
    assert editor.move("configurationDone")[0] == "function breakpoint"
    editor.ask("setFunctionBreakpoints", breakpoints=[])
    assert editor.move("continue")[0] == "end"
    editor.ask("threads")
    assert "cost(1, 1) could not be tested here" in editor.printed("console")
    assert "totl > 0 is an error every time" in editor.printed("console")


def test_values_are_paged_and_a_guess_is_kept_apart(editor):
    path = editor.write(SHOP)
    editor.launch(program=path)
    assert editor.move("configurationDone")[0] == "exception"
    big = editor.evaluate("big")
    assert big["indexedVariables"] == 250
    page = editor.values(big["variablesReference"], filter="indexed", start=248, count=100)
    assert page == {"[248]": "248", "[249]": "249"}
    assert editor.values(big["variablesReference"], filter="named") == {}
    assert "cannot be called" in editor.reply("evaluate", expression="cost(1, 2)")["message"]
    targets = editor.ask("completions", text="1 + su", column=7)["targets"]
    assert [each["label"] for each in targets] == ["sums", "sum"]
    (back,) = editor.ask("gotoTargets", source={"path": path}, line=2)["targets"]
    assert editor.move("goto", targetId=back["id"]) == ("goto", "cost", 2)
    assert not editor.reply("variables", variablesReference=big["variablesReference"])["success"]
    guess = editor.values(editor.scope("Predicted next state (a model's guess)"))
    assert (guess["(next)"], guess["total"]) == ("line 3", "10")


def test_an_edited_file_is_shown_as_it_ran_and_its_breakpoints_follow(editor, record_source):
    recording = record_source(SHOP)
    path = editor.write(f"import math\n{SHOP}")
    editor.launch(recording=str(recording.path))
    assert [b["verified"] for b in editor.break_at(path, {"line": 5}, {"line": 1})] == [True, False]
    assert editor.move("configurationDone") == ("breakpoint", "cost", 3)
    reference = editor.frames[0]["source"]["sourceReference"]
    assert editor.ask("source", sourceReference=reference)["content"] == SHOP.lstrip()


def test_another_threads_stack_is_where_it_waits(editor):
    path = editor.write("""
        import threading
        def work(n):
            print(n)
        def start():
            thread = threading.Thread(target=work, args=(4,), name="worker")
            thread.start(); thread.join()
        start()
    """)
    editor.launch(program=path)
    editor.break_at(path, {"line": 3})
    assert editor.move("configurationDone") == ("breakpoint", "work", 3)
    assert [each["name"] for each in editor.ask("threads")["threads"]] == ["MainThread", "worker"]
    main = editor.ask("stackTrace", threadId=1)["stackFrames"]
    assert [(frame["name"], frame["line"]) for frame in main] == [("start", 6), ("<module>", 7)]


def test_stop_ends_an_endless_run_and_debugs_what_there_is(editor, tmp_path):
    path = editor.write(
        "import time\nopen('begun', 'w').close()\nwhile True:\n    time.sleep(0.01)\n"
    )
    editor.ask("initialize", adapterID="scrubjay")
    editor.send("launch", {"program": path, "cwd": str(tmp_path), "saveAs": "kept.jay"})
    while not Path(tmp_path, "begun").exists():
        time.sleep(0.02)
    editor.ask("terminate")
    assert editor.move("configurationDone")[0] == "end"
    assert editor.move("terminate") == "terminated"
    assert (tmp_path / "kept.jay").exists()
