"""Keys on macOS. Qt turns Ctrl into ⌘ there, and the system keeps some of those for itself."""

SYSTEM_KEYS = {
    "Ctrl+H": "Hide",
    "Ctrl+Alt+H": "Hide Others",
    "Ctrl+M": "Minimise",
    "Ctrl+Alt+M": "Minimise All",
    "Ctrl+Shift+Q": "Log Out",
    "Ctrl+Alt+Shift+Q": "Log Out at once",
    "Meta+Ctrl+Q": "Lock Screen",
    "Meta+Ctrl+F": "Full Screen",
    "Ctrl+Alt+D": "Hide the Dock",
    "Ctrl+Alt+Esc": "Force Quit",
    "Ctrl+Space": "Spotlight",
    "Meta+Space": "Next input source",
    "Ctrl+Tab": "Next application",
    "Ctrl+`": "Next window",
    "Ctrl+Shift+/": "Search the menus",
    "Ctrl+Shift+A": "Search man pages",
    "Ctrl+Shift+M": "Open man page",
    "Ctrl+F1": "Mirror displays",
    "Ctrl+F5": "VoiceOver",
    "Ctrl+Alt+F5": "Accessibility shortcuts",
    "F11": "Show Desktop",
    **{f"Ctrl+Shift+{digit}": "Screenshot" for digit in "345"},
    **{f"Meta+F{number}": "Move the focus" for number in range(1, 9)},
    **{f"Meta+{arrow}": "Mission Control" for arrow in ("Left", "Right", "Up", "Down")},
}
"""In Qt's spelling, in which Meta is the Control key and Alt is ⌥."""


def on_a_mac(keys: str) -> str:
    """The same keys where they are free. Else Control takes ⌘'s place, or ⌥ for a function key."""
    if keys not in SYSTEM_KEYS:
        return keys
    rest = keys.removeprefix("Ctrl+")
    is_function_key = rest[0] == "F" and rest[1:].isdigit()
    return f"{'Alt' if is_function_key else 'Meta'}+{rest}"
