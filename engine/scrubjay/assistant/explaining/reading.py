"""The English of a question: what it asks for, and which of its words are left unaccounted for."""

import re

FAILING = r"\b(crash|error|exception|fail|raise|traceback|wrong|bug|fix|broke|work\b|problem)|Error"
ENDLESS = r"\b(never|not|n't) (end|stop|finish)|\b(infinite|endless|hang|forever|stuck)"
LARGEST = r"\b(largest|biggest|highest|greatest|peak|max(imum)?)\b"
SMALLEST = r"\b(smallest|lowest|least|min(imum)?)\b"
NEGATED = r"\bnot\b|n['’]t\b|\bnever\b|\bskip"
CAUSAL = r"\b(why|how come|where|who|what (set|made|change[sd]|cause[sd]))\b"
SUMMARY = (
    r"\b(what happen|going on|summar|overview|explain|tell me about|describe|end\b|finish"
    r"|do(es|ing)?\W*$)"
)
HYPOTHETICAL = r"\b(what if|would|could|rewrite|refactor|faster|slow|efficien|complexity|style)"

PLACE = re.compile(r"[^\W\d]\w*(?:\.\w+|\[[^\]]+\])*")
LITERAL = re.compile(r"(?<![\w.])-?\d+(?:\.\d+)?(?![\w])|(?<!\w)'[^']+'|\"[^\"]+\"|\bNone\b")
WANTED = re.compile(
    r"\b(?:(?:should|must|ought to|supposed to|meant to)\s+(?:have\s+)?"
    r"(?:be(?:en)?|return(?:ed)?|give|equal|print|say)|expect(?:ed|ing)?|instead of)\s+`?"
    r"(-?\d+(?:\.\d+)?|'[^']*'|\"[^\"]*\"|\[.*\]|\{.*\}|\(.*\)|True|False|None)",
    re.IGNORECASE,
)
CONDITIONS = {"negative": "< 0", "positive": "> 0", "zero": "== 0", "None": "is None"}

_PLAIN_WORDS = frozenset(
    """a about after all an and any are as at be become became been before being by call called
    calls can change changed changes code come comes contain contains current currently d describe
    did didn do does doesn doing end ended ends equal explain file final finally for from function
    get gets give gives going got had happen happened happening happens has have here hold holds
    how i in inside is isn it its last m made make many me much my not now of often on output please
    point program re result return returned returns run runs s script set show so step summarise
    summarize summary t tell that the there this time times to up us value values variable was wasn
    we were what when where which who why with you finish finished overview line""".split()  # noqa: SIM905
)

NOT_UNDERSTOOD = "That question was not understood."
CAN_ANSWER = (
    "Questions like these can be answered from the recording: why did it crash; why is `x` 0; "
    "what was the first, last, largest or smallest `x`; when did `x` become negative; how often "
    "did `x` change; why did line 7 not run; what did `f` return; what did it print; "
    "`x` should be 6."
)


def is_plain_word(word: str) -> bool:
    return word.lower() in _PLAIN_WORDS
