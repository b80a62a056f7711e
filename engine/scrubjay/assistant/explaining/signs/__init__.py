"""How each classic mistake shows in one run of one line. Each needs the run, not only the text."""

from collections.abc import Callable

from scrubjay.assistant.explaining.moment import Moment
from scrubjay.assistant.explaining.signs import sharing, silent, slips
from scrubjay.assistant.explaining.signs.mistake import Mistake

SIGNS: tuple[Callable[[Moment], Mistake | None], ...] = (
    slips.index_past_the_end,
    slips.kept_none,
    slips.missing_return,
    slips.input_as_number,
    slips.shadowed_name,
    slips.float_comparison,
    sharing.changed_while_looping,
    sharing.mutable_default,
    sharing.aliasing,
    sharing.shared_by_copies,
    sharing.shared_by_the_class,
    silent.or_with_a_value,
    silent.missing_brackets,
    silent.missing_f,
    silent.result_thrown_away,
    silent.return_inside_the_loop,
    slips.item_never_visited,
)
