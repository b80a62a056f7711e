import threading

from scrubjay.errors import ScrubjayError
from tests.helpers.window import idle


def endless(job):
    while True:
        job.progress(0.5, "half")
        threading.Event().wait(0.005)


def test_results_arrive_in_order_on_the_windows_thread(bench, qtbot):
    seen = []

    def note(item):
        seen.append((item, threading.current_thread() is threading.main_thread()))

    bench.jobs.start(lambda job: job.send("early") or "late", note, partial=note)
    idle(qtbot, bench)
    assert seen == [("early", True), ("late", True)]


def test_a_long_job_shows_progress_and_escape_cancels_it(bench, qtbot):
    ended = []
    bench.jobs.start(endless, ended.append, title="Counting", finished=lambda: ended.append("end"))
    qtbot.waitUntil(bench.window.status.progress.isVisible)
    qtbot.keyClick(bench.window, "\x1b")
    qtbot.waitUntil(lambda: ended == ["end"])
    assert not bench.window.status.progress.isVisible()


def test_a_job_takes_the_place_of_one_with_its_key(bench, qtbot):
    results = []
    first = bench.jobs.start(endless, results.append, key="k")
    bench.jobs.start(lambda job: 2, results.append, key="k")
    idle(qtbot, bench)
    assert first.cancelled() and results == [2]


def test_an_expected_failure_becomes_a_notice(bench, qtbot):
    def fail(job):
        raise ScrubjayError("<b>No</b> such thing.")

    bench.jobs.start(fail)
    idle(qtbot, bench)
    assert bench.notices.texts == ["<b>No</b> such thing."]
