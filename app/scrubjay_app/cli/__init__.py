"""The `scrubjay` command."""
