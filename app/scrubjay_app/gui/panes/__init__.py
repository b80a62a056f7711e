"""The debugger's own panes."""
