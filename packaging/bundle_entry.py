"""Where the standalone bundle's executable starts."""

import os
import sys

from scrubjay import paths
from scrubjay.processes import cleanup, guardian
from scrubjay_models.runtime.process import FROZEN_FLAG


def keep_signature_whole() -> None:
    """Python writes bytecode beside what it imports, which here is in a signed application."""
    if sys.platform == "darwin":
        os.environ.setdefault("PYTHONPYCACHEPREFIX", str(paths.cache_folder() / "bytecode"))


def restore_environment() -> None:
    """Keep the bundle's libraries away from the user's Python and everything else we start."""
    original = os.environ.pop("LD_LIBRARY_PATH_ORIG", None)
    if original is not None:
        os.environ["LD_LIBRARY_PATH"] = original
    elif sys.platform == "linux":
        os.environ.pop("LD_LIBRARY_PATH", None)
    if sys.platform == "win32":
        import ctypes

        # Children inherit the folder that DLLs are looked for in. Our own libraries still need it.
        os.add_dll_directory(vars(sys)["_MEIPASS"])
        ctypes.windll.kernel32.SetDllDirectoryW(None)
    # Without these, the model process sets itself up afresh instead of trusting what it inherits.
    for name in [name for name in os.environ if name.startswith("_PYI_")]:
        del os.environ[name]
    # Qt finds its plug-ins beside its libraries. The user's own Qt programs must not find ours.
    for name in ("QT_PLUGIN_PATH", "QML2_IMPORT_PATH"):
        os.environ.pop(name, None)


def main() -> int:
    restore_environment()
    keep_signature_whole()
    if sys.argv[1:] == [guardian.FROZEN_FLAG]:
        cleanup.main()
        return 0
    if sys.argv[1:] == [FROZEN_FLAG]:
        from scrubjay_models.runtime import worker

        worker.main()
        return 0
    from scrubjay_app.cli.main import main as run_command

    return run_command()


if __name__ == "__main__":
    sys.exit(main())
