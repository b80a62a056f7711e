# PyInstaller's recipe. packaging/bundle.py runs it in an environment made for the purpose.
import sys
from pathlib import Path

from PyInstaller.utils.hooks import (
    collect_data_files,
    collect_dynamic_libs,
    collect_submodules,
    copy_metadata,
)

from scrubjay.prediction.walker.library import names, reading

PACKAGES = ("scrubjay", "scrubjay_models", "scrubjay_app", "scrubjay_resources")
TRAINING = ("scrubjay_models.training", "scrubjay_models.finetuning.tuning")

# Our packages go in as plain source too, because the user's Python runs parts of them by path.
data = [file for name in PACKAGES for file in collect_data_files(name, include_py_files=True)]
# Commands and features are imported by name.
modules = [
    module
    for name in PACKAGES[:3]
    for module in collect_submodules(name, lambda module: not module.startswith(TRAINING))
]
# The walker imports library modules by name, and reads the source of some.
modules += names.QUIET_MODULES
read = [*reading.READ, "_collections_abc", "scrubjay.prediction.walker.library.substitutes"]
analysis = Analysis(
    [str(Path(SPECPATH) / "bundle_entry.py")],
    binaries=collect_dynamic_libs("llama_cpp", search_patterns=["*.so", "*.dylib", "*.dll"]),
    datas=data + copy_metadata("scrubjay"),
    hiddenimports=[*modules, "PySide6.QtSvg"],
    module_collection_mode=dict.fromkeys(read, "pyz+py"),
    excludes=["torch", "transformers", "tkinter", "pytest", "hf_xet", *TRAINING],
)
archive = PYZ(analysis.pure)
programs = {"scrubjay": True}
if sys.platform != "linux":
    programs = {"scrubjay-window": False, **programs}
executables = [
    EXE(archive, analysis.scripts, exclude_binaries=True, name=name, console=console)
    for name, console in programs.items()
]
folder = COLLECT(*executables, analysis.binaries, analysis.datas, name="scrubjay")
if sys.platform == "darwin":
    documents = {"CFBundleTypeExtensions": ["jay", "lesson"], "CFBundleTypeRole": "Viewer"}
    BUNDLE(
        folder,
        name="Scrubjay.app",
        info_plist={
            "CFBundleExecutable": "scrubjay-window",
            "CFBundleDocumentTypes": [documents],
            "LSBackgroundOnly": False,
        },
    )
