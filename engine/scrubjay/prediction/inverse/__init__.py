"""Inverse actions: propose pasts from the present state alone, and have the model check each."""
