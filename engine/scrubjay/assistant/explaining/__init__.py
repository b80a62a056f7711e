"""Exact accounts of a run, built from its recording, and a model's words about them."""
