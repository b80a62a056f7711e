"""The smallest call on which a program differs from the right version."""

from dataclasses import dataclass

from scrubjay.assistant.calls.caller import Caller
from scrubjay.assistant.calls.definitions import Definitions
from scrubjay.assistant.calls.messages import NEVER_ENDS, ExampleCall, Observation
from scrubjay.assistant.calls.specification import RightVersion, Specification
from scrubjay.assistant.prompting import capped

_MOST_ROUNDS = 30


@dataclass(frozen=True)
class Counterexample:
    example: ExampleCall
    seen: Observation
    earlier: ExampleCall | None = None
    """A call that has to be made first, when the program keeps something from call to call."""

    @property
    def call(self) -> str:
        """An expression."""
        if self.earlier:
            return f"({self.earlier.call}, {self.example.call})[1]"
        return self.example.call

    @property
    def did(self) -> str:
        example, seen = self.example, self.seen
        if seen.raises == NEVER_ENDS:
            return "never ends"
        if seen.raises:
            return f"raises `{seen.raises}{': ' * bool(seen.message)}{seen.message}`"
        return _in_words(
            example._replace(
                returns=seen.shown,
                raises=None,
                prints=None if example.prints is None else seen.prints,
                leaves=example.leaves and (seen.leaves or example.arguments),
            ),
            "s",
        )

    @property
    def should(self) -> str:
        return _in_words(self.example, "")

    def program(self, definitions: Definitions) -> str:
        """A script that makes only this call, with each line of a function where it was."""
        example, code = self.example, definitions.without_the_rest().rstrip()
        if example.returns in (None, "None") or "'<" in (example.returns or ""):
            return f"{code}\n\n{self.call}\n"
        return f"{code}\n\nassert {self.call} == {example.returns}\n"

    def __str__(self) -> str:
        first = f"After `{self.earlier.call}`, " if self.earlier else ""
        return f"{first}`{self.example.call}` {self.did}, and should {self.should}."


def _in_words(example: ExampleCall, ending: str) -> str:
    if example.raises:
        return f"raise{ending} `{example.raises}`"
    returns = f"return{ending} `{capped(example.returns or 'None', 200)}`"
    if example.prints is not None:
        text = f"`{capped(repr(example.prints.strip()), 200)}`" if example.prints else "nothing"
        effect = f"print{ending} {text}"
    elif example.leaves is not None:
        effect = f"leave{ending} `{capped(example.leaves[1:-1], 200)}`"
    else:
        return returns
    return effect if example.returns == "None" else f"{effect} and {returns}"


def find_counterexample(
    caller: Caller, text: str, right: RightVersion, specification: Specification
) -> Counterexample | None:
    examples = list(specification.examples)
    found = first_difference(caller, text, examples[:20]) or first_difference(
        caller, text, examples[20:]
    )
    if found is None:
        return _difference_in_sequence(caller, text, examples)
    smallest = found
    for _ in range(_MOST_ROUNDS):
        calls = specification.inputs.smaller(smallest.example.arguments)[:60]
        examples = right.examples(caller, found.example.function, calls)
        smaller = first_difference(caller, text, examples, found.seen.raises != NEVER_ENDS)
        if smaller is None:
            break
        smallest = smaller
    if smallest is not found and found.seen.raises == NEVER_ENDS:
        return first_difference(caller, text, [smallest.example]) or found
    return smallest


def first_difference(
    caller: Caller, text: str, examples: list[ExampleCall], patient: bool = True
) -> Counterexample | None:
    """With `patient`, a call that seems endless gets a second, longer try: it may only be slow."""
    for example, seen in zip(examples, caller.observe(text, examples), strict=False):
        if seen.raises == NEVER_ENDS and patient:
            (seen,) = caller.observe(text, [example], patient=True)
        if not seen.right:
            return Counterexample(example, seen)
    return None


def _difference_in_sequence(
    caller: Caller, text: str, examples: list[ExampleCall]
) -> Counterexample | None:
    """Each call is right alone. A mutable default or a global can still spoil the next."""
    together = zip(examples, caller.observe(text, examples, apart=False), strict=False)
    wrong = [example for example, seen in together if not seen.right and seen.raises != NEVER_ENDS]
    for example in wrong[:3]:
        for earlier in [example, *examples[:20]]:
            seen = caller.observe(text, [earlier, example], apart=False)[-1]
            if not seen.right:
                return Counterexample(example, seen, earlier)
    return None
