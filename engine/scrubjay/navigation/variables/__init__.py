"""What happened to a variable: when it changed, and where its value came from."""
