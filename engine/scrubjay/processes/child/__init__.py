"""What runs inside the user's Python: relative imports and the standard library of 3.9 only."""
