"""What the walker reads from the source before it takes a step."""
