"""Putting one operation to the model: whole if it can answer that surely, else in pieces."""
