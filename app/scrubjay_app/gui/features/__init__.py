"""The parts that plug into the window. Each package has `install(bench)`."""

from importlib import import_module

from scrubjay.errors import ScrubjayError
from scrubjay_app.bug_log import log_bug
from scrubjay_app.gui.shell.workbench import Workbench

FEATURES = ("models", "assistant", "prediction", "lessons", "assessing", "sharing")


def install_features(bench: Workbench) -> None:
    """The debugger is still of use without one that fails to start."""
    for name in FEATURES:
        try:
            import_module(f"{__package__}.{name}").install(bench)
        except Exception as error:
            reason = str(error) if isinstance(error, ScrubjayError) else log_bug(error)
            bench.notify(f"The {name} feature did not start. {reason}", "bad", key=name)
