"""A file that is cut, damaged or made up opens up to the damage, or is refused clearly."""

import io
import random
import struct
import zlib
from pathlib import Path

import pytest

from scrubjay.errors import RecordingError
from scrubjay.recording.format import blocks
from scrubjay.recording.recording import Recording
from scrubjay.recording.state import NotPlainData
from tests.helpers.fuzzing import mutate

SAMPLES = Path(__file__).parents[1] / "samples"
FORMAT_1, FORMAT_2 = SAMPLES / "format-1.jay", SAMPLES / "format-2.jay"


def read_everything(path, stride=1):
    """Each step and its variables, or None if the file is refused."""
    try:
        with Recording.open(path) as recording:
            assert recording.settings.limits and recording.ending.reason
            for piece in recording.output:
                assert piece.step < len(recording)
            recording.notes("test")
            recording.columns()
            return [read_step(recording.state(i)) for i in range(0, len(recording), stride)]
    except RecordingError as error:
        assert str(error).endswith(".")
        return None


def read_step(state):
    recording, frame = state.recording, state.frame
    recording.changed_at(state.step.index)
    recording.unseen(frame.scope, state.step.index)
    assert recording.lanes[recording.lanes[state.step.thread].thread].name is not None
    for name, value in frame.variables.items():
        recording.changes(frame.scope, name)
        try:
            state.python(value)
        except NotPlainData:
            continue
    callers = [(caller.line, sorted(caller.globals)) for caller in state.stack]
    return state.step, state.locals(), state.text(state.value), callers


def unpack(data):
    return [
        (
            block.tag,
            [
                blocks.inflate(data[a:b])
                for a, b in zip(block.offsets, block.offsets[1:], strict=False)
            ],
        )
        for block in blocks.sound_blocks(io.BytesIO(data), len(data))
    ]


def pack(unpacked):
    return blocks.SIGNATURE + b"".join(blocks.pack_block(*block) for block in unpacked)


def test_a_recording_of_format_1_still_opens_whole():
    with Recording.open(FORMAT_1) as recording:
        assert (recording.format, len(recording)) == (1, 9040)
        assert recording.sources[recording.main_file] == (SAMPLES / "format-1.py").read_text()
        assert (recording.settings.arguments, recording.settings.input) == (("one",), "Ada\n")
        printed = "".join(piece.text for piece in recording.output)
        assert printed.startswith("Name? Ada\nHello Ada\nTraceback")
        assert printed.endswith("KeyError: 'missing'\n")
        failure = recording.ending.failure
        assert (recording.ending.outcome, failure.type_name) == ("raised", "KeyError")
        state = recording.state(failure.step)
        assert [frame.code.name for frame in state.stack] == ["<module>", "main"]
        assert state.text(state.value) == "KeyError('missing')"
        assert state.locals() == {
            "name": "'Ada'",
            "scalars": "(None, True, -0.0, 2j, b'\\xff', range(0, 3), '\\ud800', "
            "datetime.date(2020, 1, 2))",
            "node": "Node(key=1, next=Node(...))",
            "table": "defaultdict(<class 'list'>, {'a': [0, 1]})",
            "long": "[0, 1, 2, 3, 4, 5, 6, 7, 8, 9, …]",
            "n": "2999",
            "last": "{2999}",
        }


def test_a_recording_of_format_2_still_opens_whole():
    with Recording.open(FORMAT_2) as recording:
        assert recording.format == 2
        assert recording.sources[recording.main_file] == (SAMPLES / "format-2.py").read_text()
        assert [(lane.kind, lane.thread) for lane in recording.lanes] == [
            ("thread", 0),
            ("task", 0),
        ]
        last = recording.state(len(recording) - 1)
        assert last.lookup("text").length == 2002
        assert last.locals()["price"] == "Decimal('9.50')"
        assert last.locals()["log"] == "['late'] (possibly stale)"
        doubt = recording.unseen(last.lookup("log").number, 6)
        assert recording.state(doubt.start - 1).locals()["log"] == "[]"
        assert recording.state(doubt.start).locals()["log"] == "[] (possibly stale)"
        assert recording.state(doubt.stop).text(last.lookup("log")) == "['late']"


def test_a_later_format_is_named(tmp_path):
    path = tmp_path / "new.jay"
    path.write_bytes(blocks.MAGIC + struct.pack("<I", 3))
    with pytest.raises(RecordingError, match="format 3, and this Scrubjay reads up to format 2"):
        Recording.open(path)


@pytest.fixture
def small(record_source):
    source = """
        import time
        class Box:
            pass
        def f(xs):
            xs.append({1: (Box(), b'x')})
            return xs
        xs = f([1.5])
        time.sleep(0.7)
        xs[0] = print(f)
    """
    return record_source(source).path.read_bytes()


def test_cut_or_damaged_at_any_byte_it_opens_up_to_the_damage(small, tmp_path):
    path = tmp_path / "broken.jay"
    path.write_bytes(small)
    whole, lengths = read_everything(path), set()
    for at in range(len(small)):
        for data in (small[:at], small[:at] + bytes([small[at] ^ 0x55]) + small[at + 1 :]):
            path.write_bytes(data)
            try:
                with Recording.open(path) as recording:
                    assert recording.ending.outcome == "cut-short"
                    is_new = len(recording) not in lengths
                    lengths.add(len(recording))
            except RecordingError:
                continue
            assert not is_new or read_everything(path) == whole[: len(recording)]
    assert {0, len(whole)} <= lengths


def test_nonsense_with_good_checksums_gives_no_traceback(small, tmp_path):
    assert 100 < refusals_of_nonsense(small, tmp_path / "fuzzed.jay", 1200) < 1200


def test_nor_does_nonsense_in_what_format_2_added(tmp_path):
    assert 30 < refusals_of_nonsense(FORMAT_2.read_bytes(), tmp_path / "fuzzed.jay", 400) < 400


def refusals_of_nonsense(small, path, rounds):
    generator, refused = random.Random(1), 0
    for _ in range(rounds):
        unpacked = unpack(small)
        _, sections = generator.choice([block for block in unpacked for _ in block[1]])
        index = generator.choice([i for i, section in enumerate(sections) if section])
        if index in (blocks.OLDER, blocks.COLUMNS):
            numbers = bytearray(sections[index])
            numbers[generator.randrange(len(numbers))] = generator.choice([0, 1, 5, 255])
            sections[index] = bytes(numbers)
        else:
            sections[index] = blocks.to_json(mutate(blocks.from_json(sections[index]), generator))
        path.write_bytes(pack(unpacked))
        refused += read_everything(path) is None
    return refused


@pytest.mark.parametrize(
    "summary",
    [
        b'{"steps": 4000000000000, "highest": 1, "definitions": [], "events": []}',
        b"[" * 200_000 + b"]" * 200_000,
        b"1" * 100_000,
        b" " * (65 << 20),
    ],
    ids=["steps", "nesting", "digits", "bomb"],
)
def test_absurd_sizes_and_nesting_are_refused(small, tmp_path, summary):
    unpacked = unpack(small)
    unpacked[1][1][blocks.SUMMARY] = summary
    (tmp_path / "absurd.jay").write_bytes(pack(unpacked))
    with pytest.raises(RecordingError, match="damaged"):
        Recording.open(tmp_path / "absurd.jay")


def test_a_block_that_claims_gigabytes_is_not_read(tmp_path):
    header = struct.pack("<4sII", blocks.HEAD, 0xFFFFFFFF, zlib.crc32(blocks.HEAD))
    (tmp_path / "absurd.jay").write_bytes(blocks.SIGNATURE + header + bytes(100))
    with pytest.raises(RecordingError, match="damaged at its very start"):
        Recording.open(tmp_path / "absurd.jay")
