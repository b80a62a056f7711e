"""Panes that show the program at the current step."""
