"""A redacted copy holds no secret anywhere in its bytes, and is otherwise the same run."""

import base64
import io
import random
from pathlib import Path

import pytest

from scrubjay.errors import ScrubjayError
from scrubjay.export.redaction.copying import redact
from scrubjay.export.redaction.masking import Masker
from scrubjay.export.redaction.survey import survey
from scrubjay.navigation.expressions import CannotTell, Expression
from scrubjay.recording.format import blocks
from scrubjay.recording.recording import Recording
from scrubjay.session.findings import Findings
from scrubjay.session.stored_findings import StoredFindings

PROGRAM = r"""
import base64, pathlib, re, sys, pandas
class Login:
    def __init__(self, user, password):
        self.user, self.password = user, password
def connect(login, password="default-Pw9"):
    return f"db://{login.user}:{login.password}@host"
password = "hün" "ter2\x21-tail"
login = Login("ann", password)
url = connect(login)
config = {"api_key": sys.argv[1], "retries": 3, "nested": {"PIN": 482913}}
credentials = {"user": "bobby", "keys": ["first-key-1", b"second-key-2"], "sk-9f8e7d": 1}
alias = credentials["keys"]
typed = input()
token = typed.strip()
private_key = '''-----BEGIN KEY-----
MIIEvQIBADANBgkqhkiG9w0BAQEFAASC
-----END KEY-----'''
for letter in password:
    sys.stdout.write(letter)
    sys.stdout.flush()
print("\n" + url, config, base64.b64encode(password.encode()), int("482913") + 0)
raw, path = bytearray(b"." * 188 + token.encode()), pathlib.Path("/tmp") / token
match, long = re.match("(.{3}).*", token), "x" * 1994 + token
table = pandas.DataFrame({"who": ["ann", token]})
for turn in range(3000):
    kept = [turn, token]
raise ValueError(f"bad {password!r}")
"""
SECRETS = """ter2! x21-tail default-Pw9 argument-secret 482913 bobby first-key-1 second-key-2
    sk-9f8e7d typed- MIIEvQIBADANBgkq""".split()  # noqa: SIM905
NAMES = ["*password*", "api_key", "pin", "credentials", "token", "private_key"]


def unpacked(path):
    data = Path(path).read_bytes()
    found = list(blocks.sound_blocks(io.BytesIO(data), len(data)))
    spans = [span for b in found for span in zip(b.offsets, b.offsets[1:], strict=False)]
    return b"".join([*(blocks.inflate(data[a:b]) for a, b in spans), data[spans[-1][1] :]])


@pytest.fixture
def run(record_source):
    return record_source(PROGRAM, arguments=("argument-secret",), input="typed-secret\n")


def test_no_secret_is_left_and_the_rest_is_whole(run, tmp_path):
    findings, stored = Findings(), StoredFindings(run)
    findings.bookmark(3, "It sends typed-secret here")
    findings.watch("token == 'typed-secret'")
    findings.watch("login.user")
    stored.read()
    stored.write(findings)
    assert survey(run, ()).suspects >= {"password", "api_key", "PIN", "token", "private_key"}
    assert all(secret.encode() in unpacked(run.path) for secret in SECRETS)

    done = redact(run, tmp_path / "out.jay", [*NAMES, "nobody"], ["absent"])
    data = unpacked(tmp_path / "out.jay")
    assert [secret for secret in SECRETS if secret.encode() in data] == []
    assert base64.b64encode("hünter2!-tail".encode())[:12] not in data
    assert set(done.also_in) == {
        "other values",
        "source",
        "output",
        "input",
        "arguments",
        "the ending",
    }
    assert "No variable, field or key is named nobody." in done.not_found
    assert "The text does not occur in the recording." in done.not_found
    assert (tmp_path / "out.jay").stat().st_mode & 0o077 == 0

    with Recording.open(tmp_path / "out.jay") as copy:
        assert [(s.line, s.event) for s in copy.steps()] == [(s.line, s.event) for s in run.steps()]
        assert copy.identity != run.identity
        assert "".join(piece.text for piece in copy.output if piece.stream == "stdout").startswith(
            "REDACTED\ndb://ann:REDACTED@host"
        )
        source = copy.sources[copy.main_file]
        assert source.count("\n") == run.sources[run.main_file].count("\n")
        compile(source, "copy", "exec")
        state = copy.state(copy.ending.failure.step)
        texts = state.locals()
        assert texts["login"] == "Login(user='ann', password=REDACTED)"
        assert texts["url"] == "'db://ann:REDACTED@host'"
        assert texts["config"] == "{'api_key': REDACTED, 'retries': 3, 'nested': {'PIN': REDACTED}}"
        assert (texts["credentials"], texts["alias"]) == ("REDACTED", "[REDACTED, REDACTED]")
        assert texts["table"] == "DataFrame({'who': ['ann', 'REDACTED']})"
        assert texts["raw"].endswith(".************')") and texts["kept"] == "[2999, 'REDACTED']"
        with pytest.raises(CannotTell):
            Expression("len(url)").text_at(state)
        kept = StoredFindings(copy).read()
        assert (kept.bookmarks, kept.watches) == ({3: "It sends REDACTED here"}, ["login.user"])


def test_a_recording_of_format_1_can_be_redacted(tmp_path):
    with Recording.open(Path(__file__).parents[2] / "recording/samples/format-1.jay") as old:
        done = redact(old, tmp_path / "out.jay", ["name"], ["Ada"])
        with pytest.raises(ScrubjayError, match="would replace the recording"):
            redact(old, old.path, ["name"])
    assert b"Ada" not in unpacked(tmp_path / "out.jay")
    assert "under 4 characters" in done.not_found[0]
    with Recording.open(tmp_path / "out.jay") as copy:
        assert (copy.format, len(copy), copy.settings.input) == (1, 9040, "REDACTED\n")


def test_a_stream_is_masked_alike_however_it_was_cut_into_pieces():
    generator, masker = random.Random(1), Masker({"abab": "x", "ba\nbbb": "y"})
    for _ in range(500):
        text = "".join(generator.choices(["a", "b", "ab", "\n", "bbb"], k=20))
        cuts = sorted(generator.choices(range(len(text)), k=4))
        pieces = [text[a:b] for a, b in zip([0, *cuts], [*cuts, None], strict=True)]
        masked = masker.text(text)
        assert "".join(masker.pieces(pieces)) == masked
        assert "abab" not in masked and masked.count("\n") == text.count("\n")
