"""The window. `shell.workbench.Workbench` is all that a pane or a feature knows of it."""
