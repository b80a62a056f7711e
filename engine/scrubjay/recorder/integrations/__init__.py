"""What the recorder notes about particular libraries: streams, tests and turtles."""
