"""Which words in a solution's output are its answers, and which are only its way of speaking."""

import ast
from collections import Counter
from collections.abc import Sequence

from scrubjay.assistant.calls.printed_answers import is_number, tokens
from scrubjay.source.parsing import parse_module

_FILLERS = {"an", "are", "has", "have", "is", "it", "of", "that", "the", "this", "you", "your"}


def telling_words(source: str, outputs: Sequence[str]) -> list[tuple[tuple[str, str], ...]]:
    """For each output, the words that count, each with its meaning.

    They are the solution's own words that tell its answers apart, and those made from the input.
    """
    strings = (n.value for n in ast.walk(parse_module(source)) if isinstance(n, ast.Constant))
    own = {word for value in strings if isinstance(value, str) for word in _words(value)}
    wording = _wording(outputs)
    lines = (line for output in outputs for line in output.splitlines())
    phrases = {tuple(w for w in _words(line) if w in own and w not in wording) for line in lines}
    if len(set(outputs)) == 1:  # The text itself is what was asked for.
        phrases = {(word,) for phrase in phrases for word in phrase}
    answers = sorted(_meanings(sorted(filter(None, phrases))).items())
    made = (sorted(set(_words(output)) - own - wording) for output in outputs)
    return [(*answers, *zip(words, words, strict=True)) for words in made]


def _words(text: str) -> list[str]:
    return [token for token in tokens(text) if not is_number(token)]


def _wording(outputs: Sequence[str]) -> set[str]:
    """Words that every output has equally often, or that are only ever the labels of numbers."""
    counts = [Counter(tokens(output)) for output in outputs if output.strip()]
    if not counts:
        return set()
    lines = (tokens(line) for output in outputs for line in output.splitlines())
    alone = {word for line in lines if not any(map(is_number, line)) for word in line}
    everywhere = {word for word in counts[0] if all(word in count for count in counts)}
    fixed = {word for word in everywhere if len({count[word] for count in counts}) == 1}
    # With one output, nothing shows which words are answers, unless they stand beside numbers.
    return (everywhere - alone) | (fixed if any(c != counts[0] for c in counts) else set())


def _meanings(phrases: Sequence[tuple[str, ...]]) -> dict[str, str]:
    """Of each phrase, the words that the fewest others share: `B` in `Your grade is B`.

    Those that always come together mean the same, so `Invalid input` and `Invalid` agree.
    """
    places = {w: [p for p in phrases if w in p] for phrase in phrases for w in phrase}
    meanings = {}
    for phrase in phrases:
        fewest = min(len(places[word]) for word in phrase)
        rarest = [word for word in phrase if len(places[word]) == fewest]
        rarest = [word for word in rarest if word.lower() not in _FILLERS] or rarest
        for word in rarest:
            first = next(other for other in rarest if places[other] == places[word])
            meanings[_in_any_case(word)] = _in_any_case(first)
    return meanings


def _in_any_case(word: str) -> str:
    """But the grade `A` is not the word `a`."""
    return word.lower() if len(word) > 1 else word
