"""Recording from the window: a run's settings, its progress and its ending."""
