"""How other features learn that the models have changed."""

from PySide6.QtCore import QObject, Signal


class ModelEvents(QObject):
    changed = Signal()
    """A model was installed, removed or chosen. Ask `Models` for yours again."""
