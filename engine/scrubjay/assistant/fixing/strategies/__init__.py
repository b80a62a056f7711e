"""The ways of proposing a fix."""
