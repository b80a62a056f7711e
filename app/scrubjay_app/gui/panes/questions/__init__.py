"""Panes that answer a question about the whole run."""
