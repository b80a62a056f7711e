"""Plain widgets and the theme. They know nothing of recordings or of the workbench."""
