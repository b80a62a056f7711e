"""Start the recorder and then the program, in a Python that ignores the environment.

A `._pth` file beside Python, as python.org's embeddable one has, makes it ignore PYTHONPATH, and
so `sitecustomize` here. Such a Python is given this file to run, followed by the usual words.
"""

import os
import sys


def _prepare_streams() -> None:
    """What the ignored variables would have done."""
    encoding, _, errors = os.environ.get("PYTHONIOENCODING", "").partition(":")
    for stream in (sys.stdin, sys.stdout, sys.stderr):
        if encoding and hasattr(stream, "reconfigure"):
            stream.reconfigure(encoding=encoding, errors=errors or stream.errors)


def _start_recorder() -> None:
    sys.modules.pop("sitecustomize", None)
    sys.path.insert(0, os.path.dirname(os.path.abspath(__file__)))
    __import__("sitecustomize")


if __name__ == "__main__":
    _prepare_streams()
    this_module, main = sys.modules["__main__"], type(sys)("__main__")
    sys.modules["__main__"] = main
    del sys.argv[0]
    try:
        if sys.argv[0] == "-m" or not os.path.isfile(sys.argv[0]):
            import runpy

            is_module = sys.argv[0] == "-m"
            name = sys.argv.pop(1) if is_module else "__main__"
            sys.path[:0] = [] if is_module else [sys.argv[0]]
            _start_recorder()
            vars(runpy)["_run_module_as_main"](name, is_module)
        else:
            main.__file__ = os.path.abspath(sys.argv[0])
            with open(main.__file__, "rb") as script:
                source = script.read()
            _start_recorder()
            exec(compile(source, main.__file__, "exec", dont_inherit=True), vars(main))
    except BaseException as error:
        error.__traceback__ = error.__traceback__ and error.__traceback__.tb_next  # Not our frame.
        raise
