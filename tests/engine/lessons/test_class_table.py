import json

from scrubjay.lessons.attempt import Attempt
from scrubjay.lessons.class_table import read_class
from tests.helpers.lesson_tasks import SAMPLE


def test_results_become_a_class_table(tasks, tmp_path):
    for name, value in (("Ana", "[1,3]"), ("Ben", "[1,2]"), ("Cai", "[1, 2]"), ("Dee", None)):
        attempt = Attempt(SAMPLE, tasks)
        attempt.result(name).save(tmp_path / f"{name} early.jayresult")
        for position, answer in enumerate(["2", "1", value], 1):
            attempt.go(position)
            if answer:
                attempt.answer([answer])
        attempt.result(name).save(tmp_path / f"{name}.jayresult")
    good = json.loads((tmp_path / "Ana.jayresult").read_text())
    (tmp_path / "cut.jayresult").write_text('{"scrubjay_result": 1, "resp')
    (tmp_path / "odd.jayresult").write_text(json.dumps(good | {"student": 5}))
    (tmp_path / "new.jayresult").write_text(json.dumps(good | {"scrubjay_result": 3}))
    [table], notes = read_class(tmp_path)
    assert [row[1:2] + row[3:5] for row in table.rows()[1:]] == [
        ["Ana", "3", "3"],
        ["Ben", "2", "3"],
        ["Cai", "2", "3"],
        ["Dee", "2", "2"],
    ]
    tally = table.questions[2]
    assert (tally.missed, tally.answered, tally.wrong_answers) == (2, 3, {"[1, 2]": 2})
    assert sum("damaged" in note for note in notes) == 2
    assert sum("format 3" in note for note in notes) == 1
