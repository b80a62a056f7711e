"""The functions of `re`, and the methods of patterns and matches."""

import re
import warnings
from collections.abc import Iterator
from itertools import islice

from scrubjay.prediction.abstention import Abstention
from scrubjay.prediction.asking.stand_ins import bare, is_plain
from scrubjay.prediction.walker.frames import Frame, Walk, error
from scrubjay.prediction.walker.library.matching import Matcher, Spans
from scrubjay.prediction.walker.objects import Library, Object, Regex, RegexMatch
from scrubjay.prediction.walker.values import calls, formatting
from scrubjay.prediction.walker.values.iteration import Indexed
from scrubjay.prediction.walker.values.members import require_known, unknowable
from scrubjay.recording.stand_ins import Match, NotRecorded

_SEARCHES = ("match", "fullmatch", "search", "findall", "finditer")
_PARAMETERS = {
    **dict.fromkeys(_SEARCHES, ("string",)),
    **dict.fromkeys(("sub", "subn"), ("repl", "string", "count")),
    "split": ("string", "maxsplit"),
    "compile": (),
}
_OF_MATCHES = ("group", "groups", "groupdict", "span", "start", "end")
_REFERENCE = re.compile(r"\\g<(\w+)>|\\([1-9]\d?)|\\(.)", re.DOTALL)
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r", "\\": "\\"}


def call_function(
    frame: Frame, name: str, arguments: list[Object], keywords: dict[str, Object]
) -> Walk[Object]:
    if name not in _PARAMETERS:
        raise unknowable(Library(f"re.{name}"))
    given = dict(zip(("pattern", *_PARAMETERS[name], "flags"), arguments, strict=False)) | keywords
    regex = _compiled(given.pop("pattern"), given.pop("flags", 0))
    return regex if name == "compile" else (yield from call_method(frame, regex, name, [], given))


def _compiled(pattern: Object, flags: Object) -> Regex:
    require_known(pattern, flags)
    if isinstance(pattern, Regex):
        return pattern
    try:
        with warnings.catch_warnings(action="ignore"):
            return Regex(re.compile(bare(pattern), bare(flags) & ~re.DEBUG))
    except re.error:
        raise Abstention("The predictor cannot read this pattern.") from None


def call_method(
    frame: Frame, owner: Object, name: str, arguments: list[Object], keywords: dict[str, Object]
) -> Walk[Object]:
    if isinstance(owner, RegexMatch):
        return _of_match(owner, name, arguments, keywords)
    if name not in _PARAMETERS:
        raise unknowable(Library(f"re.Pattern.{name}"))
    given = dict(zip((*_PARAMETERS[name], "pos", "endpos"), arguments, strict=False)) | keywords
    text, pattern = bare(given["string"]), owner.compiled
    require_known(text)
    if type(text) is not str or type(pattern.pattern) is not str:
        raise Abstention("The predictor follows patterns only on text.")
    matcher = Matcher(frame.ask, pattern, text[: max(given.get("endpos", len(text)), 0)])
    start = min(max(given.get("pos", 0), 0), len(text))
    if name in ("match", "fullmatch", "search"):
        found = matcher.search(start) if name == "search" else matcher.match(start, name != "match")
        return found and _match(pattern, text, *found)
    most = given.get("count") or given.get("maxsplit") or None
    matches = [_match(pattern, text, *each) for each in islice(_all(matcher, start), most)]
    if name == "finditer":
        return Indexed(matches, type_name="callable_iterator")
    if name == "findall":
        rows = [each.groups.groups("") or (each.groups[0],) for each in matches]
        return [row if len(row) > 1 else row[0] for row in rows]
    parts, end = [], 0
    for each in matches:
        parts.append(text[end : each.groups.start()])
        end = each.groups.end()
        parts += (
            each.groups.groups()
            if name == "split"
            else (yield from _put(frame, given["repl"], each))
        )
    parts.append(text[end:])
    if name == "split":
        return parts
    result = formatting.joined(frame, [part for part in parts if part])
    return result if name == "sub" else (result, len(matches))


def _all(matcher: Matcher, start: int) -> Iterator[tuple[Spans, int]]:
    may_be_empty = True
    while found := matcher.search(start, may_be_empty):
        yield found
        first, start = found[0][0]
        may_be_empty = start > first


def _match(pattern: re.Pattern[str], text: str, spans: Spans, last: int) -> RegexMatch:
    texts = tuple(text[start:end] for start, end in spans)
    return RegexMatch(Match(spans, texts, pattern.groupindex, last or None, None), text)


def _of_match(
    match: RegexMatch, name: str, arguments: list[Object], keywords: dict[str, Object]
) -> Object:
    if name not in _OF_MATCHES or not is_plain([arguments, keywords]):
        raise unknowable(Library(f"re.Match.{name}"))
    try:
        return getattr(match.groups, name)(*arguments, **keywords)
    except IndexError:
        raise error("IndexError") from None
    except NotRecorded as cut:
        raise Abstention(str(cut)) from None


def _put(frame: Frame, replacement: Object, match: RegexMatch) -> Walk[list[str]]:
    """The pieces of text that take a match's place."""
    if not isinstance(replacement, str):
        text = yield from calls.run(frame, replacement, match)
        require_known(text)
        return [bare(text)]
    parts, end = [], 0
    for reference in _REFERENCE.finditer(replacement):
        group, escape = reference[1] or reference[2], reference[3]
        if escape and escape.isalnum() and escape not in _ESCAPES:
            raise Abstention("The predictor does not know this escape in a replacement.")
        parts.append(replacement[end : reference.start()])
        if group:
            parts.append(_of_match(match, "group", [int(group) if group.isdigit() else group], {}))
        else:
            parts.append(_ESCAPES.get(escape, reference[0]))
        end = reference.end()
    return [*parts, replacement[end:]]
