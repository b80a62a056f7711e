"""Receiving the interpreter's trace events, and turning them into steps."""
