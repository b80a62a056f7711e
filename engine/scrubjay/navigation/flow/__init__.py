"""Which code ran, and why: calls, lines, loops, conditions and tests."""
