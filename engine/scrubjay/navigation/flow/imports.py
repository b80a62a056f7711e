"""Where a program's imports end and its own work begins."""

from scrubjay.navigation.flow.calls import CallTree
from scrubjay.navigation.scanning import each_match, per_recording, sites_where
from scrubjay.recording.recording import Recording

# Fewer steps than this get in nobody's way, and may well be what the user came to see.
_WORTH_SKIPPING = 500
# A longer stretch of other steps is the program at work, and later imports are part of that.
_LONGEST_GAP = 300


@per_recording
def after_imports(recording: Recording) -> int:
    """The first step after the imports that a run begins with, or 0 if they are short."""
    begins = sites_where(
        recording,
        lambda site: (
            site.event == "call" and site.code.kind == "module" and site.code.module != "__main__"
        ),
    )
    tree, position, imported = CallTree(recording), 0, 0
    while True:
        stop = min(position + _LONGEST_GAP, len(recording))
        start = next(each_match(recording, lambda c: begins[c.site], position, stop), None)
        call = None if start is None else tree.at(start)
        if call is None or call.end is None or call.raised:
            break
        imported += call.end - call.start
        position = call.end + 1
    # Some programs do all their work while they are imported.
    has_more = len(recording) - position > 10
    return position if imported >= _WORTH_SKIPPING and has_more else 0
