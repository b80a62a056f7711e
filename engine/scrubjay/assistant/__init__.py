"""Explanations and fixes. The engine finds the facts, a model words them, and runs decide."""
