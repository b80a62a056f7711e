from scrubjay.navigation.variables.history import history, last_change
from scrubjay.navigation.variables.places import Place, find_place
from scrubjay.recording.values import Ref
from tests.helpers.navigation_samples import step_on


def picture(state, value, seen):
    """All of a value, identities included."""
    if not isinstance(value, Ref):
        return repr(value)
    item = state.object(value)
    if value in seen or item.kind in ("function", "class", "method"):
        return value
    seen.add(value)
    parts = [*item.items, *(part for pair in item.entries for part in pair), *item.fields.values()]
    return value, item.label, [picture(state, part, seen) for part in parts]


def slow_history(recording, place):
    steps, before = [], None
    for index in range(len(recording)):
        state = recording.state(index)
        if before is not None and not state.variables(place.scope):
            break
        try:
            now = picture(state, place.value_at(state), set())
        except KeyError:
            now = None
        if now != before:
            steps.append(index)
        before = now
    return steps


def places_in(recording):
    states = [recording.state(index) for index in range(len(recording))]
    variables = {Place(s.frame.scope, name) for s in states for name in s.frame.variables}
    chosen = [p for p in variables if p.name in ("a", "b", "total", "n", "shared", "error")]
    lists = [place for place in chosen if place.name == "a"]
    parts = [
        part for a in lists for part in (a.item(0), a.item(1).item(0), a.item(0).field("held"))
    ]
    return sorted(chosen, key=lambda place: (place.scope, place.name))[:12] + parts


def test_history_is_what_looking_at_every_step_finds(sample):
    for place in places_in(sample):
        changes = list(history(sample, place))
        assert [change.step for change in changes] == slow_history(sample, place), str(place)
        for earlier, change in zip([None, *changes], changes, strict=False):
            assert last_change(sample, place, change.step) == change
            assert last_change(sample, place, change.step - 1) == earlier
            assert next(c for c in history(sample, place, change.step) if c.seen) == change


def changes_at(recording, text, index):
    place = find_place(recording.state(index), text)
    return [(change.line, change.text) for change in history(recording, place)]


def test_each_change_names_the_line_that_made_it(record_source):
    recording = record_source("""
        def grow(rows):
            rows[0].append(2)
            return len(rows)
        grid = [[1]]
        size = grow(grid)
        grid.append(grow(grid))
        size = 1.0
        size = True
    """)
    end = len(recording) - 1
    assert changes_at(recording, "grid", end) == [
        (4, "[[1]]"),
        (2, "[[1, 2]]"),
        (2, "[[1, 2, 2]]"),
        (6, "[[1, 2, 2], 1]"),
    ]
    assert changes_at(recording, "size", end) == [(5, "1"), (7, "1.0"), (8, "True")]
    assert changes_at(recording, "rows", step_on(recording, 2)) == [(1, "[[1]]"), (2, "[[1, 2]]")]
    assert changes_at(recording, "grid[-2][size]", end) == [(2, "2")]


def test_a_closure_variable_is_followed_from_call_to_call(record_source):
    recording = record_source("""
        def counter():
            count = 0
            def bump():
                nonlocal count
                count += 1
            return bump
        one, other = counter(), counter()
        one()
        other()
        one()
        one()
    """)
    first, second = step_on(recording, 5), step_on(recording, 5, 2)
    assert changes_at(recording, "count", first) == [(2, "0"), (5, "1"), (5, "2"), (5, "3")]
    assert changes_at(recording, "count", second) == [(2, "0"), (5, "1")]
