"""The folders in which Scrubjay keeps things. None is made until something is written there."""

import sys
from pathlib import Path

from platformdirs import PlatformDirs

_FOLDERS = PlatformDirs("scrubjay", appauthor=False)


def bundle_folder() -> Path | None:
    """Where a standalone bundle keeps its `models` and its `python`. None if this is no bundle."""
    if not getattr(sys, "frozen", False):
        return None
    beside = Path(sys.executable).parent
    # In a signed application, only code may lie beside the program.
    return beside.with_name("Resources") if beside.match("Contents/MacOS") else beside


def config_folder() -> Path:
    """Settings."""
    return _FOLDERS.user_config_path


def data_folder() -> Path:
    """What the user would miss: models, work on lessons, edited examples."""
    return _FOLDERS.user_data_path


def site_data_folder() -> Path:
    """What an administrator installed for every user."""
    return _FOLDERS.site_data_path


def state_folder() -> Path:
    """What outlives a start but is no document: unsaved drafts, notes for undoing fixes."""
    return _FOLDERS.user_state_path


def cache_folder() -> Path:
    """What can be worked out again."""
    return _FOLDERS.user_cache_path


def log_folder() -> Path:
    return _FOLDERS.user_log_path
