"""The neural debugger as a fellow student: its own answers, and those of a beginner."""
