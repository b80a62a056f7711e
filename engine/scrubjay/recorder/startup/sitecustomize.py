"""Start the recorder, then get out of the way.

This folder is put on PYTHONPATH for one run. Python itself then starts the script or module, so
`__main__`, `sys.argv`, tracebacks and the exit status need no imitation.

Any Python must be able to parse this file, in order to be told that it is too old.
"""

import os
import sys

PACKAGE = "_scrubjay_recorder"
SUBPACKAGES = ("analysis", "heap", "integrations", "tracing", "transport")
TOO_OLD = 86


def load_recorder(home, module):
    # type: (str, str) -> object
    import builtins
    from importlib import import_module, machinery

    # The recorder gets built-ins of its own, which the program's mocks cannot reach.
    private_builtins = dict(vars(builtins))

    class Loader(machinery.SourceFileLoader):
        def exec_module(self, module):
            # type: (object) -> None
            vars(module)["__builtins__"] = private_builtins
            super().exec_module(module)  # type: ignore[arg-type]

    package = sys.modules[PACKAGE] = type(sys)(PACKAGE)
    package.__path__ = [home]
    for folder in [home] + [os.path.join(home, name) for name in SUBPACKAGES]:
        sys.path_importer_cache[folder] = machinery.FileFinder(folder, (Loader, [".py"]))
    return import_module(PACKAGE + "." + module)


def _start():
    # type: () -> None
    here = os.path.dirname(os.path.abspath(__file__))
    sys.path[:] = [entry for entry in sys.path if os.path.abspath(entry) != here]
    folder = os.environ.pop("SCRUBJAY_RUN", None)
    is_child = folder is None
    folder = folder or os.environ.get("SCRUBJAY_PARENT_RUN")
    is_too_old = sys.hexversion < 0x03090000
    if folder is None or (is_too_old and is_child):
        return
    if is_too_old:
        os._exit(TOO_OLD)

    # A `token.py` on the user's PYTHONPATH must not stand in for the library's, nor the reverse.
    path, known = sys.path[:], set(sys.modules)
    users = {os.path.abspath(entry) for entry in os.environ["PYTHONPATH"].split(os.pathsep)}
    sys.path[:] = [entry for entry in path if entry not in users]
    try:
        module = load_recorder(os.path.dirname(here), "recorder")
        recorder = vars(module)["for_this_process"](folder, is_child)
    finally:
        sys.path[:] = path
        for name in set(sys.modules) - known - {*sys.builtin_module_names, "_ctypes"}:
            del sys.modules[name]

    this_module = sys.modules.pop(__name__)
    try:
        __import__(__name__)  # The installation's own, which this file hides.
    except ImportError:
        sys.modules[__name__] = this_module
    finally:
        if recorder is not None:
            recorder.start()


if __name__ == "sitecustomize":
    _start()
