"""What the neural debugger expects to happen, and how that compares with what did."""
