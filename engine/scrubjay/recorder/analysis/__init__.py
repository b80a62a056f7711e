"""What a line of source can read and change, worked out without running it."""
