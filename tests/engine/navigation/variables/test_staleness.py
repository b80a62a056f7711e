"""A stale mark goes with every part of a value, and with all that is worked out from it.

In the sample, `counts["the"]` really ends as 700, but was last seen as 384.
"""

from pathlib import Path

import pytest

import scrubjay
from scrubjay.navigation.breakpoints import LineBreakpoint, all_hits, why_untested
from scrubjay.navigation.expressions import CannotTell, Expression, PossiblyStale
from scrubjay.navigation.search import search
from scrubjay.navigation.variables.history import history, last_change
from scrubjay.navigation.variables.origins import origin
from scrubjay.navigation.variables.places import find_place
from scrubjay.recording.recording import Recording

SAMPLE = Path(__file__).parents[2] / "recording" / "samples" / "format-1-stale.jay"
LAST_SEEN = "384 (possibly stale)"


@pytest.fixture(scope="module")
def state():
    with Recording.open(SAMPLE) as recording:
        yield recording.state(recording.ending.failure.step)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("counts['the']", LAST_SEEN),
        ("counts['the'] > 500", "False (possibly stale)"),
        ("[counts.get('the') + 1]", "[385] (possibly stale)"),
        ("f'{len(counts)}'", "'386' (possibly stale)"),
        ("seen, counts is None", "(700, False)"),
    ],
)
def test_a_watch_is_marked_if_it_read_anything_stale(state, text, expected):
    assert Expression(text).text_at(state) == expected


def test_an_item_that_a_stale_list_lacks_is_no_error_of_the_programs(state):
    with pytest.raises(CannotTell, match=r"IndexError.*possibly stale"):
        Expression("rows[1399]").text_at(state)


def test_a_history_and_an_origin_end_in_the_mark(state):
    recording, index, place = state.recording, state.step.index, find_place(state, "counts['the']")
    *_, seen, doubt = history(recording, place)
    assert (seen.text, seen.seen, doubt.text, doubt.seen) == ("384", True, LAST_SEEN, False)
    assert place.text_at(state) == last_change(recording, place, index).text == LAST_SEEN
    assert origin(recording, place, index).text == LAST_SEEN


def test_a_change_found_after_a_time_of_doubt_is_not_pinned_to_one_step(state):
    changes = list(history(state.recording, find_place(state, "rows")))
    late = [change for change in changes if change.since is not None]
    assert late and late[0].note == f"between steps {late[0].since:,} and {late[0].step:,}"


def test_a_condition_on_a_stale_value_is_not_said_to_be_false(state):
    recording = state.recording
    with pytest.raises(CannotTell, match="possibly stale"):
        list(search(recording, "counts['the'] > 500"))
    kinds = [hit.kind for hit in search(recording, "counts['the'] in (5, 600)")]
    assert kinds == ["condition", "untested"]
    stop = LineBreakpoint(recording.main_file, 11, "counts['the'] > 500")
    assert len(all_hits(recording, [stop])) == 1
    assert why_untested(state, [stop]).endswith("A value that it reads is possibly stale.")


def test_the_library_gives_no_stale_value_bare():
    with scrubjay.open(SAMPLE) as run:
        with pytest.raises(PossiblyStale, match="384") as refusal:
            run.failure.evaluate("counts['the']")
        assert refusal.value.last_known == 384
        assert list(run.history("counts['the']"))[-1].value == LAST_SEEN


def test_format_1_knows_a_decimal_by_its_text_alone(state):
    assert (
        Expression("price, repr(price)").text_at(state) == "(Decimal('9.50'), \"Decimal('9.50')\")"
    )
    for text in ("price > 9", "str(price)", "price == 9.5", "not price"):
        with pytest.raises(CannotTell, match="as text only"):
            Expression(text).text_at(state)


def test_a_change_by_unrecorded_code_is_dated_by_its_interval(record_source):
    recording = record_source(
        """
        import logging
        def prepare():
            handler = logging.Handler()
            handler.emit = lines[1500].append
            logging.getLogger().addHandler(handler)
        def work():
            logging.error("boom")
            for _ in range(20): pass
        lines = [[n] * 50 for n in range(2000)]
        prepare()
        for n in range(3000): logging.debug("x")
        work()
        count = len(lines[1500])
        """
    )
    last = recording.state(len(recording) - 1)
    *_, change = history(recording, find_place(last, "lines[1500]"))
    assert change.unrecorded and change.note.endswith("by unrecorded code")
    logged = next(step.index for step in recording.steps() if step.line == 7)
    assert change.since <= logged + 1 <= change.step
