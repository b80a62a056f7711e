"""Where the window is in the run, and the ways of moving through it."""
